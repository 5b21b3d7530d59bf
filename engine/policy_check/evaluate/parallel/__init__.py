"""Checking many logs: on several processes, and not again while they are unchanged."""

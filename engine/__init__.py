"""Checks a folder against policies."""

"""Checking streams: one pass over each file, with the files shared out among processes."""

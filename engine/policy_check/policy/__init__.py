"""Loading, checking and compiling policy files."""

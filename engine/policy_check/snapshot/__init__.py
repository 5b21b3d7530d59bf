"""Everything that a policy can read, as plain data with line numbers."""

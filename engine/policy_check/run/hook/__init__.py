"""The hook that runs inside a coding agent: it tells the agent what it broke."""

"""Running a compiled policy against a tree."""

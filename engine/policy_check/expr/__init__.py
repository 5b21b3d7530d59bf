"""The expression language: a subset of CEL, compiled to Python."""

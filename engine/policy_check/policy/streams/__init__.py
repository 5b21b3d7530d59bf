"""Compiling a stream: its state, its updates and the rules on its records."""

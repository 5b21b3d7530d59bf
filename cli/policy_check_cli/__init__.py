"""The command line: arguments in, engine call, output out."""

"""What callers use: finding the project, checking it, watching it and setting it up."""

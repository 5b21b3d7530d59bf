"""A run's result, and the formats that it is written in."""

"""The speed benchmark: CPU time and memory, on one core."""

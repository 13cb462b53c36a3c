"""Plumbing that knows nothing of motion: whole-file writes, hashes, processes and tables."""

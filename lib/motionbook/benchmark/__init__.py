"""Scoring a configuration: protocols, statistics, the cache and results."""

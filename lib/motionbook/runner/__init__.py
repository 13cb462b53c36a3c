"""Grids, papermill and the book's build."""

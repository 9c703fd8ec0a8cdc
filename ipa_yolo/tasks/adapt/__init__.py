"""Tune the reader to one book."""

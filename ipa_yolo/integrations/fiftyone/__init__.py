"""Errors and datasets in the FiftyOne App."""

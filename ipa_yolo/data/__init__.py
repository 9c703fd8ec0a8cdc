"""The dataset convention."""

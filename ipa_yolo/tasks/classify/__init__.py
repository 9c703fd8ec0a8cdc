"""The classifier task: the boxes of a dataset become crops."""

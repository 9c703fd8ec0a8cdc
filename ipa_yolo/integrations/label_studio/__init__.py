"""The correction loop: tasks go to Label Studio, and what people submit comes back as a dataset."""

"""The values of a model's parameters that make all its tables valid."""

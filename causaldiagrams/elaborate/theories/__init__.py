"""Instances of a `theory`, and the postulates that it takes on trust."""

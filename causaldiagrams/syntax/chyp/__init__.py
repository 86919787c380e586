"""Chyp's files, as our syntax and as our text. Every generator is free."""

"""Layered layout of a string diagram: rows, then the order in each row, then coordinates.

The scheme is that of Sugiyama, Tagawa and Toda, "Methods for visual understanding of hierarchical system
structures".
"""

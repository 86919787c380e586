"""The expressions that models are written in: one tree, and the tables and affine maps it stands for."""

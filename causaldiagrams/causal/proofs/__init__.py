"""Causal reasoning as kernel proofs: separation, the do-calculus and identification. None of it is trusted."""

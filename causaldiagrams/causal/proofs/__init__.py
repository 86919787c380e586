"""Separation, the do-calculus and identification as kernel proofs. Nothing here is trusted."""

"""Separation, the do-calculus and identification as kernel proofs. Nothing here is trusted.

The tactics are in `steps`, `ratios` and `by_identify`. They find where two lines differ (`occurrences`,
`rule_steps`, `product_steps`), check the graph (`rules`, `independence`), and use a lemma of the DAG's
`calculus` there. Those rest on one lemma, in `versions`, and on cancelling by positivity, in `support`. Every
proof is drawn with `contexts`, as one of the `calculations` that the kernel then certifies whole.
`derivation_prover` proves a derivation by the same tactics.
"""

"""Derivations in the do-calculus, as data and as text. They count only once the kernel accepts them.

The `builder` records a `derivation` line by line, and asks `equal_queries` which rules lead from one query to
another. It gives `long_chains` lemmas. `line_boxes` puts a line on wires, for `theorem_text` to write and for
the tactics to prove. A `certificate` is the whole as a user gets it.
"""

"""From text to a syntax tree, by the LALR parser of `grammar/ctheory.lark`.

A new statement or tactic needs a rule in the grammar, a node in `tree` and a method in a builder. A new claim
of a known shape needs a line in `claims`. The lists of `keywords` and the `lexer` follow by themselves.
"""

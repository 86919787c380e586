"""The words that open a statement, and those that are called like a function."""

STATEMENT_WORDS = (
    *("type", "gen", "dag", "free", "stochastic", "deterministic", "let", "import", "axiom", "theorem"),
    *("refute", "theory", "use", "assert", "eval", "identify", "model", "instrument", "morphism"),
)
CALLED_WORDS = (
    *("separated", "adjusts", "independent", "causes", "markov", "minimal", "faithful", "inferential"),
    *("identifiable", "complete", "coarse", "embedding", "comb", "probe", "diagram", "flip", "normal"),
    *("do", "simp", "auto", "P", "E"),
)

"""Values of terms in models: what `eval`, `identify` and an `assert` of a comparison ask for."""

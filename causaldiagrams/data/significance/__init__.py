"""Statistical tests on a sample: of an independence, an effect, and all that a DAG implies."""

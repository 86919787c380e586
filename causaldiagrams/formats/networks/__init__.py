"""Files of Bayesian networks: a DAG with a table for each variable."""

"""The test of a DAG on a sample, beside pgmpy's chi-squared test of each independence."""

from benchmarks.job import Job

NAMES = [f"V{index}" for index in range(8)]


def chain_sample(rows):
    import numpy as np
    import pandas as pd

    steps = np.random.default_rng(rows).choice(3, (rows, len(NAMES)), p=[0.5, 0.3, 0.2])
    return pd.DataFrame(steps.cumsum(axis=1) % 3, columns=NAMES)


def chain_test(rows):
    import causaldiagrams

    frame, theory = chain_sample(rows), causaldiagrams.loads(f"dag G {{ {' -> '.join(NAMES)} }}")
    return lambda: [each.evidence.df for each in theory.fit(frame).test().tests]


def chain_test_in_pgmpy(rows):
    from pgmpy.ci_tests import ChiSquare

    frame = chain_sample(rows)
    triples = [(name, other, [NAMES[at + 1]]) for at, name in enumerate(NAMES) for other in NAMES[at + 2 :]]

    def work():
        test = ChiSquare(frame)
        return [test.run_test(*triple) and int(test.dof_) for triple in triples]

    return work


JOBS = [
    Job(
        "test a DAG of 8 variables on 100,000 rows",
        chain_test,
        100_000,
        chain_test_in_pgmpy,
        "pgmpy",
        larger=1_000_000,
    )
]

import pandas as pd

import causaldiagrams as cd
from causaldiagrams.base import progress


def test_the_marginals_of_a_sample_count_their_variables(monkeypatch):
    monkeypatch.setattr(progress, "INTERVAL", 0)
    model = cd.loads("dag G { A -> B -> C }").fit(pd.DataFrame({name: [0, 1] for name in "ABC"}))
    seen = set()
    with progress.reporting(lambda stages: seen.update((each.done, each.total) for each in stages[:1])):
        model.marginals()
    assert seen == {(0, 3), (1, 3), (2, 3)}

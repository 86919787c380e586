import random

import pytest

import causaldiagrams as cd
from causaldiagrams.numeric import query_circuit
from causaldiagrams.numeric.unseen_findings import unseen_findings
from tests.support import seeds


def clinic(rng, rarity):
    """Diseases in a chain, and findings that are ORs with or without a leak, ANDs, or neither."""
    diseases = [f"D{at}" for at in range(14)]
    edges = [f"D{at} -> D{at + 1}" for at in range(4)]
    lines = [f"[D{at + 1} | D{at}] = flip({rarity}) or (D{at} and flip(0.4))" for at in range(4)]
    lines += [f"[{disease}] = flip({rarity})" for disease in diseases[:1] + diseases[5:]]
    for at in range(8):
        causes = rng.sample(diseases, 7)
        noisy = " or ".join(f"({cause} and flip({rng.randint(1, 10)}/10))" for cause in causes)
        forms = [noisy, f"flip({rarity}) or {noisy}", f"not ({noisy})", f"({noisy}) != flip(0.1)"]
        edges += [f"{cause} -> F{at}" for cause in causes]
        lines.append(f"[F{at} | {', '.join(causes)}] = {forms[at % 4]}")
    return cd.loads("\n".join(["dag G {", *diseases, *edges, "}", "model M of G {", *lines, "}"])).model()


@pytest.mark.parametrize("seed", seeds(6))
def test_marginals_agree_with_exact_queries(seed, monkeypatch):
    monkeypatch.setattr(query_circuit.QueryCircuit, "marginals_plan", None)
    rng = random.Random(seed)
    model = clinic(rng, ["0.05", "0.000000001"][seed % 2])
    given, do = {"F1": rng.random() < 0.5, "D7": {True, False}}, rng.choice([{}, {"D2": True}])
    for name, table in model.marginals(given, do).items():
        expected = model.query(name, given, do, exact=True).in_floats()
        assert table.array == pytest.approx(expected.array, rel=1e-10, abs=0)


def test_it_finds_the_ors_and_no_other():
    circuit, wire_of = clinic(random.Random(0), "0.05").core.joint
    found = unseen_findings(circuit, [wire_of[f"F{at}"] for at in range(4)], {wire_of["F4"]: [1]}, ())
    assert found.keys() == {wire_of["F0"], wire_of["F1"], wire_of["F2"]}

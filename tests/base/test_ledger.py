"""A ledger and its forks, against dictionaries that are copied."""

from random import Random

import pytest

from causaldiagrams.base.ledger import Ledger


def tags(_, value):
    return [value % 3, value % 2]


@pytest.mark.parametrize("seed", range(20))
def test_forks_behave_as_copies(seed, monkeypatch):
    monkeypatch.setattr("causaldiagrams.base.ledger._LEAST_SHARED", 2)
    random = Random(seed)
    pairs = [(Ledger(tags), {})]
    has_adopted = set()  # a clash is listed only the first time that it is met
    for value in range(150):
        ledger, plain = random.choice(pairs)
        if random.random() < 0.15:
            pairs.append((ledger.fork(), dict(plain)))
        elif random.random() < 0.2:
            other, its_plain = random.choice(pairs)
            had = dict(plain)
            known = ledger.adopt(other)
            plain.update({name: value for name, value in its_plain.items() if name not in plain})
            clashes = {name for name in had if had[name] != its_plain.get(name, had[name])}
            assert {*known} <= {*had} and (id(ledger) in has_adopted or clashes <= {*known})
            has_adopted.add(id(ledger))
        elif random.random() < 0.1:
            pairs.append((Ledger(tags), {}))
        else:
            name = f"n{random.randrange(40)}"
            ledger.add(name, value)
            plain.setdefault(name, value)
        ledger, plain = random.choice(pairs)
        assert list(ledger.items()) == list(plain.items())
        assert (len(ledger), list(reversed(ledger))) == (len(plain), list(reversed(plain)))
        assert all((f"n{number}" in ledger) == (f"n{number}" in plain) for number in range(40))
        tagged = [name for name, value in plain.items() if 1 in (value % 3, value % 2)]
        assert (list(ledger.tagged(1)), ledger.count(1)) == (tagged, len(tagged))
        assert ledger.in_order(set(plain)) == list(plain.values())
        assert ledger.digest("names", lambda total, name, _: total + name.encode()) == "".join(plain).encode()

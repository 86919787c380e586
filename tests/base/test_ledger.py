"""A ledger and its forks, against dictionaries that are copied."""

from random import Random

import pytest

from causaldiagrams.base.ledger import Ledger


@pytest.mark.parametrize("seed", range(10))
def test_forks_behave_as_copies(seed):
    random = Random(seed)
    pairs = [(Ledger(lambda _, value: [value % 3, value % 2]), {})]
    for value in range(150):
        ledger, plain = random.choice(pairs)
        if random.random() < 0.15:
            size = random.choice([None, random.randint(0, len(plain))])
            pairs.append((ledger.fork(size), dict(list(plain.items())[:size])))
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

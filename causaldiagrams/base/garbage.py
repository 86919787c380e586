"""Makes garbage collection rare: diagrams and syntax are very many small objects, in no cycles."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def seldom_collected() -> Iterator[None]:
    usual = gc.get_threshold()
    gc.set_threshold(500_000, 20)
    try:
        yield
    finally:
        gc.set_threshold(*usual)

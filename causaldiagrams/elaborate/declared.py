"""Things that are declared at once but worked out only when wanted, so that loading a file runs nothing."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from causaldiagrams.base.errors import InputError, Place
from causaldiagrams.causal.dag import Dag
from causaldiagrams.diagram import Diagram

if TYPE_CHECKING:
    from causaldiagrams.elaborate.results import Result
    from causaldiagrams.kernel import Postulate, Support, Theorem

T = TypeVar("T")


class Deferred(Generic[T]):
    """A value made on first use. If making it fails, every use gets the same error.

    What it `needs` is made first, from a stack, so that a long chain of lemmas does not recurse.
    """

    def __init__(self, make: Callable[[], T], place: Place, needs: Iterable[Deferred[Any]] = ()) -> None:
        self._make = make
        self.place = place
        self._needs = iter(needs)
        self._outcome: tuple[T] | InputError | None = None

    @property
    def is_made(self) -> bool:
        return isinstance(self._outcome, tuple)

    def reuse(self, value: T) -> None:
        """Take the value that the same declaration made in an earlier reading of the file."""
        self._outcome = (value,)

    def get(self) -> T:
        stack: list[Deferred[Any]] = [self]
        while self._outcome is None:
            if waiting := next((need for need in stack[-1]._needs if need._outcome is None), None):
                stack.append(waiting)
            else:
                stack.pop()._settle()
        if isinstance(self._outcome, InputError):
            raise self._outcome
        return self._outcome[0]

    def _settle(self) -> None:
        try:
            self._outcome = (self._make(),)
        except InputError as error:
            self._outcome = error.at(self.place)


class Declared(Deferred[T]):
    """A model, an instrument, a morphism or a theory. A model's DAG is known before its numbers are read."""

    def __init__(
        self,
        make: Callable[[], T],
        place: Place,
        dag: Dag | None = None,
        brings_dag: bool = False,
        needs: Iterable[Deferred[Any]] = (),
    ) -> None:
        super().__init__(make, place, needs)
        self.dag = dag
        self.brings_dag = brings_dag


class Equation(NamedTuple):
    """An axiom, or a theorem's statement. `theorem` is what the kernel accepted, or None if unproved.

    `full(p)` and `positive(G)` have a `support` and no theorem. Both their sides are `p`, or the DAG's joint.
    """

    name: str
    lhs: Diagram
    rhs: Diagram
    theorem: Deferred[Theorem | None]
    result: Callable[[], Result] | None = None  # of a `theorem` or a `refute`
    support: Support | None = None
    postulate: Postulate | None = None  # the kernel's record of it, if it is one

"""The syntax of axioms, theorems, their tactics, and `use`."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from causaldiagrams.base.errors import Place
from causaldiagrams.base.names import quote
from causaldiagrams.syntax.tree.declaration_nodes import TypeAbbreviation
from causaldiagrams.syntax.tree.term_nodes import Name, Term


class BoundGenerator(NamedTuple):
    name: Name
    term: Term
    tactic: "Tactic | None"


class Cited(NamedTuple):
    """With `instance`, it is `T.t(f = TERM)`: a term for each of some generators of the theory `T`.

    With `argument`, it is `product(TERM)` or `s(t)`.
    """

    name: Name
    backwards: bool
    instance: Sequence[BoundGenerator] = ()
    argument: Term | None = None
    end: Place | None = None  # of its closing bracket

    def __str__(self) -> str:
        name = f"-{quote(self.name.text)}" if self.backwards else quote(self.name.text)
        if isinstance(self.argument, Name):
            return f"{name}({quote(self.argument.text)})"
        return f"{name}(...)" if self.instance or self.argument else name


class Tactic(NamedTuple):
    """`how` is "rules", "simp" or "auto"; bare `auto` cites nothing."""

    how: str
    cited: Sequence[Cited]
    place: Place  # of `by`
    end: Place  # of its last token

    def __str__(self) -> str:
        listed = ", ".join(map(str, self.cited))
        if self.how == "rules":
            return listed
        return f"{self.how}({listed})" if listed or self.how == "simp" else self.how


class Step(NamedTuple):
    term: Term | None  # None for a hole
    tactic: Tactic | None
    place: Place  # of `=`
    hole: Place | None = None


class Axiom(NamedTuple):
    name: Name
    dag: Name | None
    lhs: Term
    rhs: Term


class FullAxiom(NamedTuple):
    """`axiom name : full(term)`."""

    name: Name
    dag: Name | None
    term: Term


class PositiveAxiom(NamedTuple):
    """`axiom name : positive(dag)`."""

    name: Name
    dag: Name


class Postulate(NamedTuple):
    name: Name
    dag: Name | None
    lhs: Term
    rhs: Term


class Refute(NamedTuple):
    name: Name
    dag: Name | None
    lhs: Term
    rhs: Term


class Theorem(NamedTuple):
    name: Name
    dag: Name | None
    first: Term
    steps: Sequence[Step]


class BoundDag(NamedTuple):
    name: Name
    dag: Name


class DischargedAxiom(NamedTuple):
    name: Name
    tactic: Tactic | None


class Use(NamedTuple):
    theory: Name
    alias: Name | None
    bindings: Sequence[TypeAbbreviation | BoundDag | BoundGenerator | DischargedAxiom]


ProofStatement: TypeAlias = Axiom | FullAxiom | PositiveAxiom | Postulate | Refute | Theorem | Use

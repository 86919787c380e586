"""Cache keys for a statement: hashes of its text and of the keys of all that it uses, as in a Merkle tree."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from hashlib import blake2b
from itertools import takewhile
from typing import Any, NamedTuple

from causaldiagrams.elaborate.namespace import Declaration, Namespace
from causaldiagrams.elaborate.proofs.cited_instances import is_instance, theory_names
from causaldiagrams.elaborate.scope import SUPPORT, Scope, dags_among, inhabited_by
from causaldiagrams.elaborate.sorts import EQUATION_SORTS, Sort
from causaldiagrams.elaborate.terms.value_boxes import ValueDiagram
from causaldiagrams.syntax import tree as s
from causaldiagrams.syntax.lexer import code_and_names

_ALL_BUT_THEORIES = [sort for sort in Sort if sort is not Sort.THEORY]


class Keys(NamedTuple):
    """Each of the first four changes whenever the one before it does.

    A proof depends only on what it cites, but a countermodel must fit all that is declared, so a verdict
    that fails is kept under a key that changes more often.
    """

    meaning: bytes  # of what the statement declares
    passing: bytes  # of a verdict that is ok
    failing: bytes  # of any other
    placed: bytes  # of one that points outside the statement, or names a line
    needs: frozenset[bytes]  # the meanings that this one is made from


def _digest(*parts: object) -> bytes:
    return _joined([ascii(parts).encode()])


def _joined(keys: Iterable[bytes]) -> bytes:
    return blake2b(b"".join(keys), digest_size=16).digest()


class Dependencies:
    """Follows one reading of a file and its imports, a statement at a time."""

    def __init__(self) -> None:
        self._meanings: dict[tuple[str, Declaration], bytes] = {}
        self._everything = b""  # every statement so far, and where it stands

    def keys(self, located: s.Located, scope: Scope, file_state: object) -> Keys:
        """`file_state` stands for the content of any file that the statement reads."""
        statement, place, text = located
        code, names = code_and_names(text)
        self._everything = _digest(self._everything, place[:3], code, file_state)
        needs = [*self._mentioned(statement, names, scope), *self._implied(statement, code, names, scope)]
        parameters = sorted({name for name in names if name in scope.parameters})
        source = code or self._everything  # the statements of a Chyp file have no text
        # A wire whose type stays open has the only type there is, which is then the first.
        first_type = next(scope.wire_types(), None)
        meaning = _digest(
            place.file, place.column, source, file_state, parameters, first_type, _joined(needs)
        )
        passing, failing = self._verdict_keys(statement, meaning, scope)
        return Keys(meaning, passing, failing, _digest(failing, self._everything), frozenset(needs))

    def record(self, scope: Scope, meaning: bytes) -> Iterator[tuple[Namespace[Any], str]]:
        """Note that the names which are new in `scope` have this meaning, and list them."""
        for space in scope.namespaces:
            latest = ((name, space.declarations[name]) for name in reversed(space.declarations))
            for name, declaration in list(takewhile(lambda item: item not in self._meanings, latest)):
                is_theory = declaration.sort == Sort.THEORY
                key = self._of_theory(space.meanings[name].get().scope) if is_theory else meaning
                self._meanings[name, declaration] = key
                yield space, name

    def _mentioned(self, statement: s.Statement, names: Iterable[str], scope: Scope) -> list[bytes]:
        if isinstance(statement, s.Use):  # what it does not list is taken by name
            theory = scope.objects.declarations.get(statement.theory.text)
            if theory and theory.sort == Sort.THEORY:
                block = scope.theory(statement.theory)
                names = [*names, *block.types, *block.generators, *(dag.name for dag in block.dags)]
        return [
            self._meanings[name, declared[name]]
            for declared in (space.declarations for space in scope.namespaces)
            for name in names
            if name in declared
        ]

    def _implied(self, statement: s.Statement, code: str, names: Iterable[str], scope: Scope) -> list[bytes]:
        """What a statement can use without naming it."""
        objects = scope.objects
        found: list[bytes] = []
        if isinstance(statement, s.Assertion | s.Evaluate | s.Identify) and not statement.within:
            found += self._each(objects, Sort.DAG, Sort.MODEL)
        elif "[" in code or not {"P", "independent"}.isdisjoint(names):
            dags = {dag for name in names for dag in objects.meanings.tagged(name)}
            found += [self._meanings[dag, objects.declarations[dag]] for dag in sorted(dags)]
        searches = [tactic for tactic in _tactics(statement) if tactic and tactic.how == "auto"]
        if any(not search.cited for search in searches):
            found += self._each(scope.equations, *EQUATION_SORTS)
        if searches:
            found.append(self._all(scope.terms, Sort.LET))  # for their conditionals
        if instances := [cited.name.text for cited in _citations(statement) if is_instance(cited, scope)]:
            # It takes namesakes for what it does not list, and any equation for a hypothesis.
            found += [self._all(space, *_ALL_BUT_THEORIES) for space in scope.namespaces]
            theories = [head for name in instances for head in theory_names(name) if head in objects.meanings]
            found += [self._meanings[name, objects.declarations[name]] for name in theories]
        if isinstance(statement, s.Theorem | s.Use):
            found += [self._inhabitants(scope), self._dags(scope)]  # a proof may need a type not to be empty
            if scope.postulates:  # an error in a theory takes its postulates out of force
                found += [self._all(objects, Sort.THEORY), _digest(scope.hiding_errors)]
        elif any(isinstance(scope.term(name), ValueDiagram) for name in names):
            found.append(self._dags(scope))  # the queries of a `let` find their DAG where it is used
        if isinstance(statement, s.Postulate):
            found.append(self._everything)  # it speaks of all that its theory has declared
        if any(_tactics(statement)) or isinstance(statement, s.Use | s.Refute):
            supports = scope.axioms.tagged(SUPPORT)
            found += [self._meanings[name, scope.equations.declarations[name]] for name in supports]
        return found

    def _verdict_keys(self, statement: s.Statement, meaning: bytes, scope: Scope) -> tuple[bytes, bytes]:
        if isinstance(statement, s.ModelDeclaration | s.ChangedModel | s.DataModel):
            checked = _digest(meaning, self._axioms(scope))
            return checked, checked
        if isinstance(statement, s.Theorem | s.Use):
            return meaning, _digest(meaning, self._signature(scope))
        if isinstance(statement, s.Refute):
            refuted = _digest(meaning, self._signature(scope))
            usable = self._all(scope.terms, Sort.LET), self._all(scope.equations, *EQUATION_SORTS)
            return refuted, _digest(refuted, *usable)  # where it fails, a proof is searched for
        return meaning, meaning

    def _signature(self, scope: Scope) -> tuple[object, ...]:
        """What the search for a countermodel looks at."""
        declared = self._all(scope.terms, Sort.GENERATOR), self._all(scope.objects, Sort.DAG, Sort.MODEL)
        return declared, self._axioms(scope), scope.may_lack_axioms, list(scope.postulates)

    def _inhabitants(self, scope: Scope) -> bytes:
        """One key for the generators that can keep a type from being empty."""
        return self._those(
            scope.terms, "inhabitants", lambda name: bool(inhabited_by(scope.terms.meanings[name]))
        )

    def _dags(self, scope: Scope) -> bytes:
        return self._those(
            scope.objects, "DAGs", lambda name: any(dags_among([scope.objects.meanings[name]]))
        )

    def _those(self, space: Namespace[Any], purpose: Hashable, is_wanted: Callable[[str], bool]) -> bytes:
        """One key for all the names that are wanted, which costs only what is new since the last."""

        def step(total: bytes, name: str, declaration: Declaration) -> bytes:
            return _joined([total, self._meanings[name, declaration]]) if is_wanted(name) else total

        return space.declarations.digest(purpose, step)

    def _axioms(self, scope: Scope) -> bytes:
        return self._all(scope.equations, Sort.AXIOM)

    def _of_theory(self, inner: Scope) -> bytes:
        own = [item for space in inner.namespaces for item in space.declarations.own().items()]
        return _joined([self._meanings[item] for item in own])

    def _each(self, space: Namespace[Any], *sorts: Sort) -> list[bytes]:
        declared = space.declarations
        return [self._meanings[name, declared[name]] for sort in sorts for name in declared.tagged(sort)]

    def _all(self, space: Namespace[Any], *sorts: Sort) -> bytes:
        return self._those(space, sorts, lambda name: space.declarations[name].sort in sorts)


def _citations(statement: s.Statement) -> Iterator[s.Cited]:
    """With `s(t)`, also `t`."""
    for cited in (cited for tactic in _tactics(statement) if tactic for cited in tactic.cited):
        yield cited
        if isinstance(cited.argument, s.Name):
            yield s.Cited(cited.argument, backwards=False)


def _tactics(statement: s.Statement) -> list[s.Tactic | None]:
    if isinstance(statement, s.Use):
        lines = statement.bindings
        return [line.tactic for line in lines if isinstance(line, s.BoundGenerator | s.DischargedAxiom)]
    return [step.tactic for step in statement.steps] if isinstance(statement, s.Theorem) else []

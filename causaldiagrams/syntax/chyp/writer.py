"""A translated Chyp file as `.ctheory` text."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from causaldiagrams.base.names import quote
from causaldiagrams.base.trampoline import Recursive, trampoline
from causaldiagrams.syntax import tree as s
from causaldiagrams.syntax.chyp.wires import DEFAULT


def as_ctheory(statements: Sequence[s.Located]) -> str:
    typed = sum(isinstance(located.statement, s.Types) for located in statements) > 1
    blocks, previous = [], None
    for statement, _, _ in statements:
        is_apart = previous is not None and (previous is not type(statement) or previous is s.Theorem)
        blocks.append(("\n" if is_apart else "") + _statement(statement, typed) + "\n")
        previous = type(statement)
    return "".join(blocks)


def _statement(statement: s.Statement, typed: bool) -> str:
    match statement:
        case s.Generators(_, [name], dom, cod):
            return f"gen {quote(name.text)} : {_wires(dom)} -> {_wires(cod)}"
        case s.Let(name, term):
            return f"let {quote(name.text)} = {_show(term, typed)}"
        case s.Axiom(name, _, lhs, rhs):
            return f"axiom {quote(name.text)} : {_show(lhs, typed)} = {_show(rhs, typed)}"
        case s.Theorem(name, _, first, steps):
            head = f"theorem {quote(name.text)} : {_show(first, typed)}"
            return "\n  ".join([head, *(_step(step, typed) for step in steps)])
    assert isinstance(statement, s.Types)
    return f"type {_wires(statement.names)}"


def _wires(types: s.Names) -> str:
    return " * ".join(quote(wire.text) for wire in types) or "()"


def _step(step: s.Step, typed: bool) -> str:
    text = f"= {'?' if step.term is None else _show(step.term, typed)}"
    return f"{text}  by {step.tactic}" if step.tactic else text


def _show(term: s.Term, typed: bool) -> str:
    return trampoline(_term(term, typed))


def _term(term: s.Term, typed: bool) -> Recursive[str]:
    if isinstance(term, s.Tensor | s.Composition):
        parts = []
        for part in term.parts:
            text = yield _term(part, typed)
            parts.append(f"({text})" if isinstance(part, s.Composition) else text)
        return (" * " if isinstance(term, s.Tensor) else " ; ").join(parts)
    if isinstance(term, s.Permutation) and list(term.sources) == sorted(term.sources):
        return " * ".join(["id"] * len(term.sources))
    if isinstance(term, s.Permutation) and typed:
        return f"({' ; '.join(_swaps(term.sources))})"
    if isinstance(term, s.Permutation):
        wires = [f"w{index}" for index in range(len(term.sources))]
        returned = ", ".join(wires[source] for source in term.sources)
        return f"diagram ({', '.join(wires)} : {DEFAULT}) {{ return {returned} }}"
    if isinstance(term, s.Structural):
        return f"id({_wires(term.types[0])})" if term.types else term.word
    assert isinstance(term, s.Name)
    return quote(term.text)


def _swaps(sources: Sequence[int]) -> Iterator[str]:
    """Layers of bare swaps, which need no types: an odd-even transposition sort by destination."""
    targets = sorted(range(len(sources)), key=sources.__getitem__)
    for turn in range(len(targets)):
        layer, wire = [], 0
        while wire < len(targets):
            crosses = wire % 2 == turn % 2 and wire + 1 < len(targets) and targets[wire] > targets[wire + 1]
            if crosses:
                targets[wire], targets[wire + 1] = targets[wire + 1], targets[wire]
            layer.append("swap" if crosses else "id")
            wire += 2 if crosses else 1
        if "swap" in layer:
            yield " * ".join(layer)

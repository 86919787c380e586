"""What is kept of how a term was written, so that a picture can fold its parts. No verdict depends on it."""

from __future__ import annotations

from collections.abc import Mapping

from causaldiagrams.diagram import Composite, Conditional, Diagram, only_box
from causaldiagrams.diagram.diagram import Call
from causaldiagrams.diagram.shorthand import Named, made_as
from causaldiagrams.elaborate.styles import StyleSheet
from causaldiagrams.elaborate.terms.partial_diagram import PartialDiagram
from causaldiagrams.kernel import under
from causaldiagrams.syntax import tree as s

_MOST_ENDS = 100  # of wires; definitions nested deep have more, and would be slow to expand at each level
_DEEPEST_ARGUMENT = 3
_MOST_PARTS = 4  # of one argument; a label with more could not be read


def as_named(term: s.Term, arguments: Mapping[str, Named | None], depth: int = 0) -> Named | None:
    """A small term of names, `;` and `*`, with `arguments` for a definition's parameters. Else None."""
    match term:
        case s.Name():
            return arguments.get(term.text, Named(term.text))
        case s.Structural():
            return Named(term.word)
        case s.Application():
            name, parts = term.name.text, term.arguments
        case s.Composition() | s.Tensor():
            name, parts = ";" if isinstance(term, s.Composition) else "*", term.parts
        case _:
            return None
    if depth >= _DEEPEST_ARGUMENT or len(parts) > _MOST_PARTS:
        return None
    named = [found for part in parts if (found := as_named(part, arguments, depth + 1))]
    return Named(name, tuple(named)) if len(named) == len(parts) else None


def name_body(body: PartialDiagram, name: Named | None, styles: StyleSheet) -> None:
    """Note that `name` stands for this term, and so for its conditional if it is no more than one."""
    body.written = name
    if not name or len(body.calls) != 1:
        return
    part, inputs, first = body.calls[0]
    if not isinstance(part, Diagram) or part.size[1] > _MOST_ENDS:
        return
    is_whole = [*inputs] == body.inputs and body.outputs == [*range(first, first + len(part.cod))]
    if is_whole and isinstance(box := only_box(part), Conditional):
        styles.conditionals.setdefault(box, name)


def side_under(source: Diagram, side: Diagram) -> Diagram:
    """The kernel's `under`, with a note of its two parts."""
    whole, taken = under(source, side), len(side.dom)
    inputs, end = len(whole.dom), taken + len(side.cod)
    calls: list[Call] = [(source, range(len(source.dom)), inputs), (side, range(taken), taken)]
    return made_as(whole, Composite(whole.dom, whole.cod, calls, range(inputs), range(inputs, end), end))

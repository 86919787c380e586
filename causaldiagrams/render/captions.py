"""What the boxes and wires of one figure say, and which style each has."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence

from causaldiagrams.base.names import without_backticks
from causaldiagrams.diagram import (
    Conditional,
    Diagram,
    Generator,
    Label,
    Mechanism,
    OutcomeState,
    generators_within,
)
from causaldiagrams.diagram.printing import show_label
from causaldiagrams.diagram.shorthand import Bracketed, Folded, Named, Queried
from causaldiagrams.elaborate.styles import Look, StyleSheet
from causaldiagrams.render import lettering
from causaldiagrams.render.lettering import Line, Styled, joined
from causaldiagrams.render.tex_labels import read_label

_LONGEST_MECHANISM = 22  # characters; past this, the wires alone say who the parents are
_OPERATORS = {";": " ; ", "*": " ⊗ "}


def name_line(name: str, styles: StyleSheet) -> Line:
    """A name, or the label that a style gives it."""
    label = styles[name].label
    return name if label is None else read_label(label)


def with_labels(text: str, names: Iterable[str], styles: StyleSheet) -> Line:
    """Text in which each of these names is shown by its label."""
    labels = {name: read_label(label) for name in names if (label := styles[name].label) is not None}
    return lettering.substituted(text, labels) if labels else text


def has_named_ports(box: Label) -> bool:
    """Whether its inputs are variables, which can be told apart in whatever order they enter it."""
    is_formula = isinstance(box, Generator) and "P(" in box.name and all(v in box.name for v in box.dom)
    is_named = isinstance(box, Mechanism) or is_formula or (isinstance(box, Conditional) and _query(box))
    return bool(is_named) and 1 < len(box.dom) == len(set(box.dom))


class Captions:
    """Mechanisms name their DAG only where there are several."""

    def __init__(self, diagrams: Sequence[Diagram], styles: StyleSheet) -> None:
        self.styles = styles
        boxes = dict.fromkeys(box for diagram in diagrams for box in diagram.boxes)
        mechanisms = [box for box in boxes if isinstance(box, Mechanism)]
        brackets = [box.shorthand for box in boxes if isinstance(box, Folded)]
        dags = {each.dag for each in (*mechanisms, *brackets) if not isinstance(each, Named)}
        self._name_dags = len(dags) > 1
        self._list_parents = all(
            len(str(self._given(box.cod, box.dom))) <= _LONGEST_MECHANISM for box in mechanisms
        )
        self._compound: dict[Label, Line] = {}
        seen = Counter[Line]()
        for box in boxes:
            if isinstance(box, Conditional | Folded):
                line = self._describe(box)
                seen[line] += 1  # different boxes never look the same
                self._compound[box] = line if seen[line] == 1 else joined([line, f" ({seen[line]})"])

    def line(self, box: Label) -> Line:
        if box in self._compound:
            return self._compound[box]
        if isinstance(box, OutcomeState):
            return joined([self.wire(box.cod[0]), f" = {box.name}"])
        if isinstance(box, Mechanism):
            line = self._given(box.cod, box.dom if self._list_parents else ())
            return joined([name_line(box.dag, self.styles), "[", line, "]"]) if self._name_dags else line
        if "P(" in box.name and self.styles[box.name].label is None:
            return with_labels(without_backticks(box.name), box.dom + box.cod, self.styles)
        return name_line(box.name, self.styles)

    def wire(self, wire_type: str) -> Line:
        return name_line(wire_type, self.styles)

    def look(self, box: Label) -> Look:
        if not isinstance(box, Conditional | Folded):
            return self.styles[box.name] if isinstance(box, Generator | Mechanism) else Look()
        named = box.shorthand if isinstance(box, Folded) else self.styles.name_of(box)
        return self.styles[named.name] if isinstance(named, Named) else Look()

    def _given(self, outputs: Sequence[str], inputs: Sequence[str], bar: str = " | ") -> Line:
        sides = [[self.wire(name.replace("<->", "↔")) for name in side] for side in (outputs, inputs) if side]
        return joined([joined(side, ", ") for side in sides], bar)

    def _describe(self, box: Conditional | Folded) -> Line:
        """By its name; a query as it is typed; and any other conditional by what it is made from."""
        if isinstance(box, Folded):
            shorthand = box.shorthand
            if isinstance(shorthand, Queried):
                return with_labels(shorthand.text.replace("<->", "↔"), box.dom + box.cod, self.styles)
            return self._named(shorthand) if isinstance(shorthand, Named) else self._bracket(box, shorthand)
        if (query := _query(box)) and self.look(box).label is None:
            return with_labels(query, box.dom + box.cod, self.styles)
        if named := self.styles.name_of(box):
            return self._named(named)
        parts = [
            self.line(part) for part in generators_within(box.joint.boxes) if isinstance(part, Generator)
        ]
        return joined([self._given(box.cod, box.dom), " from " if parts else "", joined(parts, ", ")])

    def _bracket(self, box: Folded, bracket: Bracketed) -> Line:
        dag = name_line(bracket.dag, self.styles)
        if bracket.is_comb:
            return dag
        return joined([dag if self._name_dags else "", "[", self._given(box.cod, box.dom, " || "), "]"])

    def _named(self, named: Named) -> Line:
        """A definition's label has its arguments in place of its parameters, or else after it."""
        if named.name in _OPERATORS:
            return joined(map(self._operand, named.arguments), _OPERATORS[named.name])
        line = name_line(named.name, self.styles)
        arguments = dict(zip(self.styles[named.name].parameters or (), named.arguments, strict=False))
        if isinstance(line, Styled) and any(run.text in arguments for run in line.runs):
            runs = []
            for run in line.runs:
                shown = self._named if run.script else self._operand
                inner = lettering.runs(shown(arguments[run.text])) if run.text in arguments else None
                # A subscript is too small for spaces.
                runs += [run] if inner is None else lettering.in_script(inner, run.script, tight=True)
            return Styled(tuple(runs))
        listed = joined(map(self._named, named.arguments), ", ")
        return joined([line, "(", listed, ")"]) if named.arguments else line

    def _operand(self, named: Named) -> Line:
        line = self._named(named)
        is_compound = named.name in _OPERATORS or any("^" in run.script for run in lettering.runs(line))
        return joined(["(", line, ")"]) if is_compound else line


def _query(box: Conditional) -> str:
    first = next(iter(box.joint.boxes), box)
    if isinstance(first, Mechanism) and (text := show_label(box, first.dag)).startswith("P("):
        return without_backticks(text).replace("<->", "↔")
    return ""

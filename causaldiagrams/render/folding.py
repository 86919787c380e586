"""Puts one box in place of each part of a term that is to be drawn folded."""

from __future__ import annotations

from causaldiagrams.diagram import Diagram, Kind, only_box
from causaldiagrams.diagram.shorthand import Bracketed, Folded, Named, Queried, Shorthand, with_parts
from causaldiagrams.render.panel import Panel, Presentation


def fold(panel: Panel, presentation: Presentation) -> Panel:
    """A folded box stands out if any box inside it does."""
    styles = presentation.styles

    def replace(shorthand: Shorthand, part: Diagram) -> Diagram | None:
        if isinstance(shorthand, Named):
            is_box_already = part.size[0] == 1 and styles.name_of(part.boxes[0]) == shorthand
            is_wanted = styles[shorthand.name].folds
        elif isinstance(shorthand, Queried):
            is_box_already, is_wanted = False, True
        else:
            is_box_already = not shorthand.is_comb and only_box(part) is not None
            is_wanted = bool(styles[shorthand.dag].folded)
        if is_box_already or not (is_wanted or presentation.folded):
            return None
        return Diagram.of(Folded(shorthand, part, min((box.kind for box in part.boxes), default=Kind.FREE)))

    diagram = with_parts(panel.diagram, replace)
    if not any(isinstance(box, Folded) for box in diagram.boxes):
        return panel
    sizes = [box.boxes if isinstance(box, Folded) else 1 for box in diagram.boxes]
    holder = [index for index, size in enumerate(sizes) for _ in range(size)]
    matched, made = (frozenset(holder[box] for box in boxes) for boxes in (panel.matched, panel.made))
    return panel._replace(diagram=diagram, matched=matched, made=made)


def dag_of_comb(diagram: Diagram) -> str | None:
    """The name of a DAG, if the term is its comb and no more."""

    def replace(shorthand: Shorthand, part: Diagram) -> Diagram | None:
        is_comb = isinstance(shorthand, Bracketed) and shorthand.is_comb
        return Diagram.of(Folded(shorthand, part, Kind.FREE)) if is_comb else None

    box = folded_box(with_parts(diagram, replace))
    return box.shorthand.dag if box and isinstance(box.shorthand, Bracketed) else None


def folded_box(diagram: Diagram) -> Folded | None:
    """The one box to which the whole diagram has been folded, if it has."""
    box = only_box(diagram)
    return box if isinstance(box, Folded) else None

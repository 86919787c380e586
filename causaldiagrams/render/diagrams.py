"""Figures made of string diagrams: a term, an equation, a proof, a comb."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from itertools import pairwise
from math import inf
from operator import attrgetter
from typing import NamedTuple

from causaldiagrams.base import limits
from causaldiagrams.causal.dag import Dag
from causaldiagrams.diagram import Diagram, show_type
from causaldiagrams.diagram.shorthand import Folded
from causaldiagrams.render import combs, lettering
from causaldiagrams.render.captions import Captions, with_labels
from causaldiagrams.render.dot_export import DiagramWriter
from causaldiagrams.render.drawing import Drawing
from causaldiagrams.render.figure import Figure
from causaldiagrams.render.folding import fold
from causaldiagrams.render.layout.chain import arrange
from causaldiagrams.render.layout.heights import level_heights
from causaldiagrams.render.layout.place import place
from causaldiagrams.render.layout.twins import Twins
from causaldiagrams.render.panel import AXES, UNSTYLED, Panel, Presentation, require_direction
from causaldiagrams.render.scene import PAGE, Colour, Scene, Text, beside, label, rectangle, stacked, styled
from causaldiagrams.render.shapes import Axes, wire_style

_UPRIGHT = ("up", "down")
_COORDINATES = ("real", "imag")
_GAP = 9.0


class ChainStep(NamedTuple):
    """`= diagram by rule`. A hole has no diagram."""

    diagram: Diagram | None
    rule: str = ""
    before: Collection[int] = ()  # the boxes of the previous diagram that the rule matched
    after: Collection[int] = ()  # the boxes of this one that it made
    failed: bool = False
    expected: Sequence[Diagram] = ()  # what the rule does give


class _Link(NamedTuple):
    """A panel of a chain, and the sign before it."""

    panel: Panel | None
    sign: str = ""
    above: lettering.Line = ""
    failed: bool = False
    aside: bool = False  # not part of the chain, but shown beside it in a frame


def draw_diagram(
    diagram: Diagram, direction: str = "up", made: Collection[int] = (), presentation: Presentation = UNSTYLED
) -> Figure:
    """The diagram as it was written. The boxes that a step has `made` are outlined in colour."""
    panel = Panel(diagram, made=frozenset(made))
    return _chain(f"A string diagram {_signature(diagram)}", [_Link(panel)], direction, presentation)


def draw_equation(
    lhs: Diagram,
    rhs: Diagram,
    direction: str = "up",
    equal: bool = True,
    presentation: Presentation = UNSTYLED,
) -> Figure:
    links = [_Link(Panel(lhs)), _Link(Panel(rhs), "=" if equal else "≠")]
    description = f"Two {'equal' if equal else 'unequal'} string diagrams {_signature(lhs)}"
    return _chain(description, links, direction, presentation)


def draw_proof(
    first: Diagram,
    steps: Sequence[ChainStep],
    direction: str = "up",
    width: float = PAGE.real,
    presentation: Presentation = UNSTYLED,
) -> Figure:
    """A chain of equations that wraps at `width` points.

    The boxes that a step matches are filled, and those that it makes are outlined in colour.
    """
    description = f"A chain of equations between string diagrams {_signature(first)}"
    return _chain(description, _proof_links(first, steps), direction, presentation, width)


def draw_proofs(
    chains: Sequence[tuple[str, Diagram, Sequence[ChainStep]]],
    direction: str = "up",
    presentation: Presentation = UNSTYLED,
) -> Figure:
    """Some lemmas and a theorem, each with its title and on lines of its own."""
    links = [link for title, first, steps in chains for link in _proof_links(first, steps, title)]
    description = f"A derivation in string diagrams {_signature(chains[-1][1])}"
    return _chain(description, links, direction, presentation, PAGE.real)


def _proof_links(first: Diagram, steps: Sequence[ChainStep], title: str = "") -> list[_Link]:
    matched = [*(frozenset(step.before) for step in steps), frozenset[int]()]
    links = [_Link(Panel(first, matched[0]), above=title)]
    for step, matched_next in zip(steps, matched[1:], strict=True):
        panel = None if step.diagram is None else Panel(step.diagram, matched_next, frozenset(step.after))
        links.append(_Link(panel, "=", step.rule, step.failed))
        for index, diagram in enumerate(step.expected):
            words = "or" if index else "could be" if panel is None else "expected"
            links.append(_Link(Panel(diagram), above=words, aside=True))
    return links


def draw_comb(
    dag: Dag, direction: str = "up", presentation: Presentation = UNSTYLED, folded: Folded | None = None
) -> Figure:
    """An outline with a hole for each observed variable, and unless `folded` the mechanisms inside it."""
    panel, styles = combs.comb_panel(dag), presentation.styles
    whole = _chain(f"The comb of {dag.name}", [_Link(panel)], direction, presentation)
    if folded is None:
        return whole
    captions = Captions([Diagram.of(folded)], styles)
    holes = [(captions.wire(v), wire_style(styles[v])) for v in dag.order if v not in dag.latent]
    style = styled("comb")._replace(fill=Colour.named(captions.look(folded).colour or "grey", pale=True))
    return Figure(
        whole.description,
        lambda: combs.empty_comb(captions.line(folded), holes, Axes(*AXES[direction]), style),
        lambda: draw_diagram(Diagram.of(folded), direction, (), presentation).to_bytes(".dot").decode(),
    )


def _signature(diagram: Diagram) -> str:
    return f"from {show_type(diagram.dom)} to {show_type(diagram.cod)}"


def _chain(
    description: str, links: list[_Link], direction: str, presentation: Presentation, width: float = inf
) -> Figure:
    require_direction(direction)
    links = [_presented(link, presentation) for link in links]
    diagrams = [link.panel.diagram for link in links if link.panel]
    limits.require(sum(diagram.size[0] for diagram in diagrams), limits.DRAWN_BOXES, "boxes in one picture")
    # Each `id` counts here, though it is not drawn: this loose bound only keeps the next one cheap.
    limits.require(
        sum(d.size[1] for d in diagrams), 100 * limits.DRAWN_WIRES, "pieces of wire in one term to draw"
    )
    ends = sum(len(d.written.wire_types) + len(d.cod) + sum(map(len, d.written.box_inputs)) for d in diagrams)
    limits.require(ends, limits.DRAWN_WIRES, "ends of wires in one picture")
    captions = Captions(diagrams, presentation.styles)
    lines = cache(lambda: _set_lines(links, direction, captions, presentation, width))

    def write_dot() -> str:
        writer = DiagramWriter(direction, captions)
        for link in links:
            if link.panel:
                shown = link.panel._replace(matched=()) if presentation.plain else link.panel
                writer.add(shown, f"{link.sign} {link.above}{' (fails)' if link.failed else ''}".strip())
        return str(writer.graph.source)

    def draw() -> Scene:
        return stacked((beside(line, _GAP) for line in lines()), 2.5 * _GAP)

    return Figure(description, draw, write_dot, lambda: [part for line in lines() for part in line])


def _presented(link: _Link, presentation: Presentation) -> _Link:
    """With its parts folded, and its rule labelled. That a step fails is never hidden."""
    above = link.above
    if link.sign and isinstance(above, str):
        cited = [name.strip(" -") for name in above.split(",")]
        above = "" if presentation.plain else with_labels(above, filter(None, cited), presentation.styles)
    return link._replace(panel=link.panel and fold(link.panel, presentation), above=above)


def _set_lines(
    links: list[_Link], direction: str, captions: Captions, presentation: Presentation, width: float
) -> list[list[Scene]]:
    """Lines of panels, each with its sign. The panels of a line share one frame, and so one baseline."""
    drawings, twins = _drawings(links, direction, captions, presentation)
    laid = list(zip(links, drawings, strict=True))
    widths = [_set_link(*pair, ()).size.real + _GAP for pair in laid] if width < inf else [0.0] * len(laid)
    lines = []
    for start, end in pairwise([*_even_breaks(links, widths, width), len(links)]):
        line = [drawing for drawing in drawings[start:end] if drawing]
        if direction in _UPRIGHT and len(line) > 1:
            level_heights([drawing.rows for drawing in line], twins)
        is_shared = direction in _UPRIGHT or twins
        frame = [point for drawing in line for point in drawing.bounds()] if is_shared else []
        corners = [pick(frame, key=attrgetter(x)) for pick in (min, max) for x in _COORDINATES if frame]
        lines.append([_set_link(*pair, corners) for pair in laid[start:end]])
    return lines


def _drawings(
    links: list[_Link], direction: str, captions: Captions, presentation: Presentation
) -> tuple[list[Drawing | None], Twins]:
    numbers = {at: number for number, at in enumerate(at for at, link in enumerate(links) if link.panel)}
    panels = [link.panel for link in links if link.panel]
    steps = [
        n for at, n in numbers.items() if links[at].sign and at - 1 in numbers and not links[at - 1].aside
    ]
    arranged, twins = arrange(panels, steps, presentation.wire_labels)
    drawings = [
        Drawing(panel, rows, direction, captions, presentation.plain)
        for panel, rows in zip(panels, arranged, strict=True)
    ]
    place(arranged, twins)
    return [drawings[numbers[at]] if at in numbers else None for at in range(len(links))], twins


def _even_breaks(links: list[_Link], widths: list[float], width: float) -> list[int]:
    """As few lines as fit `width`, and as narrow as so few can be, so that the last is not left bare."""
    fewest = len(_breaks(links, widths, width))
    if fewest == 1:
        return [0]
    narrowest = bisect_left(range(int(width)), True, key=lambda w: len(_breaks(links, widths, w)) <= fewest)
    return _breaks(links, widths, narrowest if narrowest < int(width) else width)


def _breaks(links: list[_Link], widths: list[float], width: float) -> list[int]:
    """Where lines start. A step stays beside what was expected, and the chain then goes on in a new line."""
    starts, used = [0], widths[0]
    for index, (previous, link) in enumerate(pairwise(links), 1):
        has_aside = not link.aside and index + 1 < len(links) and links[index + 1].aside
        too_long = used + sum(widths[index : index + (2 if has_aside else 1)]) > width
        is_first = not (link.sign or link.aside)
        if is_first or (too_long if previous.aside == link.aside else previous.aside):
            starts.append(index)
            used = 0
        used += widths[index]
    return starts


def _set_link(link: _Link, drawing: Drawing | None, frame: Sequence[complex]) -> Scene:
    return beside(_sign_and_panel(link, drawing, frame), _GAP)


def _sign_and_panel(link: _Link, drawing: Drawing | None, frame: Sequence[complex]) -> Iterator[Scene]:
    colour = Colour.FAILED if link.failed else Colour.MUTED if link.aside else Colour.INK
    words = lettering.wrap(link.above, 18)
    if link.sign:
        size = lettering.extent(words, lettering.SMALL)
        marks = label(-1j * (size.imag / 2 + 6), words, lettering.SMALL, colour=colour, name="rule")
        marks.append(Text(0j, link.sign, lettering.LARGE, colour=colour, name="sign"))
        if link.failed:
            marks.append(Text(10j, "fails", lettering.SMALL, colour=colour, name="rule"))
        yield Scene(marks, [complex(side * 11, side * (size.imag + 6)) for side in (-1, 1)])
    elif words:
        yield Scene(label(0j, words, lettering.SMALL, colour=colour, name="rule"))
    scene = drawing.scene(frame) if drawing else Scene([Text(0j, "?", lettering.LARGE)])
    if link.aside:
        border = styled("frame")
        scene = Scene([rectangle(scene.corner - (7 + 5j), scene.size + (14 + 10j), border), *scene.marks])
    yield scene

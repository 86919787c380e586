"""Figures made of string diagrams: a term, an equation, a proof, a comb."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from itertools import pairwise
from math import inf
from typing import NamedTuple

from causaldiagrams.base import limits
from causaldiagrams.causal.dag import Dag
from causaldiagrams.diagram import Builder, Diagram, Generator, show_type
from causaldiagrams.render import lettering
from causaldiagrams.render.dot import DiagramWriter
from causaldiagrams.render.drawing import Drawing
from causaldiagrams.render.figure import Figure
from causaldiagrams.render.panel import Captions, Panel, require_direction
from causaldiagrams.render.scene import PAGE, Colour, Scene, Style, Text, beside, label, rectangle, stacked

_UPRIGHT = ("up", "down")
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
    above: str = ""
    failed: bool = False
    aside: bool = False  # not part of the chain, but shown beside it in a frame


def draw_diagram(diagram: Diagram, direction: str = "up", made: Collection[int] = ()) -> Figure:
    """The diagram as it was written. The boxes that a step has `made` are outlined in colour."""
    panel = Panel(diagram, made=frozenset(made))
    return _chain(f"A string diagram {_signature(diagram)}", [_Link(panel)], direction)


def draw_equation(lhs: Diagram, rhs: Diagram, direction: str = "up", equal: bool = True) -> Figure:
    links = [_Link(Panel(lhs)), _Link(Panel(rhs), "=" if equal else "≠")]
    return _chain(
        f"Two {'equal' if equal else 'unequal'} string diagrams {_signature(lhs)}", links, direction
    )


def draw_proof(
    first: Diagram, steps: Sequence[ChainStep], direction: str = "up", width: float = PAGE.real
) -> Figure:
    """A chain of equations that wraps at `width` points.

    The boxes that a step matches are filled, and those that it makes are outlined in colour.
    """
    description = f"A chain of equations between string diagrams {_signature(first)}"
    return _chain(description, _proof_links(first, steps), direction, width)


def draw_proofs(chains: Sequence[tuple[str, Diagram, Sequence[ChainStep]]], direction: str = "up") -> Figure:
    """Some lemmas and a theorem, each with its title and on lines of its own."""
    links = [link for title, first, steps in chains for link in _proof_links(first, steps, title)]
    description = f"A derivation in string diagrams {_signature(chains[-1][1])}"
    return _chain(description, links, direction, PAGE.real)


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


def draw_comb(dag: Dag, direction: str = "up") -> Figure:
    """The mechanisms of `dag`, with a gap in the wire of each observed variable."""
    builder = Builder()
    leaving: dict[str, int] = {}
    gaps = set()
    for variable in dag.order:
        wires = builder.add(dag.mechanism(variable), [leaving[parent] for parent in dag.parents[variable]])
        if variable not in dag.latent:
            gaps.add(len(builder.boxes))
            wires = builder.add(Generator(variable, (variable,), (variable,)), wires)
        leaving[variable] = wires[0]
    return _chain(f"The comb of {dag.name}", [_Link(Panel(builder.finish(()), gaps=gaps))], direction)


def _signature(diagram: Diagram) -> str:
    return f"from {show_type(diagram.dom)} to {show_type(diagram.cod)}"


def _chain(description: str, links: list[_Link], direction: str, width: float = inf) -> Figure:
    require_direction(direction)
    diagrams = [link.panel.diagram for link in links if link.panel]
    limits.require(sum(diagram.size[0] for diagram in diagrams), limits.DRAWN_BOXES, "boxes in one picture")
    # Each `id` counts here, though it is not drawn: this loose bound only keeps the next one cheap.
    limits.require(
        sum(d.size[1] for d in diagrams), 100 * limits.DRAWN_WIRES, "pieces of wire in one term to draw"
    )
    ends = sum(len(d.written.wire_types) + len(d.cod) + sum(map(len, d.written.box_inputs)) for d in diagrams)
    limits.require(ends, limits.DRAWN_WIRES, "ends of wires in one picture")
    captions = Captions(diagrams)
    lines = cache(lambda: _set_lines(links, direction, captions, width))

    def write_dot() -> str:
        writer = DiagramWriter(direction, captions)
        for link in links:
            if link.panel:
                writer.add(link.panel, f"{link.sign} {link.above}{' (fails)' * link.failed}".strip())
        return str(writer.graph.source)

    def draw() -> Scene:
        return stacked((beside(line, _GAP) for line in lines()), 2.5 * _GAP)

    return Figure(description, draw, write_dot, lambda: [part for line in lines() for part in line])


def _set_lines(links: list[_Link], direction: str, captions: Captions, width: float) -> list[list[Scene]]:
    """Lines of panels, each with its sign. The boundaries in a line are level."""
    laid = [(link, link.panel and Drawing(link.panel, direction, captions)) for link in links]
    widths = [_set_link(*pair, 0).size.real + _GAP for pair in laid] if width < inf else [0.0] * len(laid)
    lines = []
    for start, end in pairwise([*_even_breaks(links, widths, width), len(links)]):
        lengths = [drawing.length for _, drawing in laid[start:end] if drawing and direction in _UPRIGHT]
        lines.append([_set_link(*pair, max(lengths, default=0)) for pair in laid[start:end]])
    return lines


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
        too_long = used + sum(widths[index : index + 1 + has_aside]) > width
        is_first = not (link.sign or link.aside)
        if is_first or (too_long if previous.aside == link.aside else previous.aside):
            starts.append(index)
            used = 0
        used += widths[index]
    return starts


def _set_link(link: _Link, drawing: Drawing | None, length: float) -> Scene:
    return beside(_sign_and_panel(link, drawing, length), _GAP)


def _sign_and_panel(link: _Link, drawing: Drawing | None, length: float) -> Iterator[Scene]:
    colour = Colour.FAILED if link.failed else Colour.MUTED if link.aside else Colour.INK
    words = lettering.wrap(link.above, 18)
    if link.sign:
        size = lettering.extent(words, lettering.SMALL)
        marks = label(-1j * (size.imag / 2 + 6), words, lettering.SMALL, colour=colour)
        marks.append(Text(0j, link.sign, lettering.LARGE, colour=colour))
        if link.failed:
            marks.append(Text(10j, "fails", lettering.SMALL, colour=colour))
        yield Scene(marks, [complex(side * 11, side * (size.imag + 6)) for side in (-1, 1)])
    elif words:
        yield Scene(label(0j, words, lettering.SMALL, colour=colour))
    scene = drawing.scene(length) if drawing else Scene([Text(0j, "?", lettering.LARGE)])
    if link.aside:
        border = Style(Colour.MUTED, thickness=0.5, dashed=True)
        scene = Scene([rectangle(scene.corner - (7 + 5j), scene.size + (14 + 10j), border), *scene.marks])
    yield scene

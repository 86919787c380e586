"""Pictures and values as blocks of a page."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import count

from causaldiagrams.base.errors import InputError
from causaldiagrams.editor.page.messages import Block, TextBlock
from causaldiagrams.elaborate.results import Printed
from causaldiagrams.render.figure import Figure
from causaldiagrams.views.pictures import Illustrator, chart

_MOST_KEPT = 200  # figures; far more than a page shows at once
_WORTH_A_CHART = ("inputs", "outputs", "interval")  # a bare number is not


class Gallery:
    """Keeps the latest figures, so that the page can ask for one as a file."""

    def __init__(self) -> None:
        self.figures: dict[int, Figure] = {}
        self._numbers = count()

    def figure(self, draw: Callable[[], Figure | None]) -> list[Block]:
        """The figure if there is one, or the reason why it cannot be drawn."""
        try:
            return [self._kept(figure)] if (figure := draw()) else []
        except InputError as error:
            return [prose(f"Not drawn: {error.message}.")]

    def value(self, value: Printed, text: str, illustrator: Illustrator) -> Iterator[Block]:
        from causaldiagrams.causal.identification.verdict import Identification

        as_html = getattr(value, "as_html", None)
        yield TextBlock(kind="table", content=as_html()) if as_html else code(text)
        if isinstance(value, Identification):
            yield from self.figure(lambda: illustrator.formula(value) if value.formula else None)
        elif not isinstance(value, str) and any(getattr(value, part, None) for part in _WORTH_A_CHART):
            with suppress(InputError):  # not every value has a chart
                yield self._kept(chart(value))

    def _kept(self, figure: Figure) -> Block:
        markup, number = figure.html(), next(self._numbers)
        self.figures[number] = figure
        self.figures.pop(number - _MOST_KEPT, None)
        return {"kind": "figure", "content": markup, "number": number}


def prose(text: str) -> Block:
    return TextBlock(kind="prose", content=text)


def code(text: str) -> Block:
    return TextBlock(kind="code", content=text)

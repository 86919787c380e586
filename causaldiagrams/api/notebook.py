"""What the `_repr_svg_` hooks share."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from causaldiagrams.base.errors import InputError

if TYPE_CHECKING:
    from causaldiagrams.render.figure import Figure


def notebook_svg(draw: Callable[[], Figure]) -> str | None:
    """Where there can be no picture, a notebook should show text and not a traceback."""
    try:
        return draw().svg()
    except InputError:
        return None

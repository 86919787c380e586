"""The value of a term or a query as text, CSV, JSON or LaTeX."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, TypeAlias

from causaldiagrams.base import progress
from causaldiagrams.base.errors import InputError
from causaldiagrams.models.distributions import Marginals
from causaldiagrams.models.table import Table
from causaldiagrams.models.value import Value

if TYPE_CHECKING:
    from causaldiagrams.models.morphism import Factorisation
    from causaldiagrams.models.most_probable import MostProbable

Printable: TypeAlias = "Value | Marginals | MostProbable | Factorisation"

FILE_FORMS = {".csv": "csv", ".json": "json", ".tex": "latex"}


@progress.stage("writing")
def show_value(value: Printable, title: str, form: str) -> str:
    if form != "text" and not hasattr(value, f"as_{form}"):
        raise InputError(f"`{title}` is not a table, so it has no {form} form")
    shown = str(value) if form == "text" else getattr(value, f"as_{form}")()
    return json.dumps(shown) if form == "json" else str(shown).rstrip("\n")


def why_undefined(value: Printable) -> list[str]:
    """What the text of a table says under it, and its other forms leave out."""
    values = value.values() if isinstance(value, Marginals) else [value]
    reasons = [
        f"undefined: {reason}" for each in values if isinstance(each, Table) for reason in each.reasons
    ]
    return reasons + [f"note: {note}" for each in values if isinstance(each, Value) for note in each.notes]

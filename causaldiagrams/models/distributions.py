"""Every variable's distribution, by its name, with the views that one value has."""

from __future__ import annotations

from causaldiagrams.models.grids import csv_cell, csv_text
from causaldiagrams.models.table import Table
from causaldiagrams.models.value import Value
from causaldiagrams.numeric import exact_cost


class Marginals(dict[str, Value]):
    @exact_cost.displaying()
    def __str__(self) -> str:
        if all(isinstance(value, Table) for value in self.values()):
            return "\n\n".join(map(str, self.values()))
        return "\n".join(f"{name}: {value}" for name, value in self.items())

    __repr__ = __str__

    @exact_cost.displaying()
    def _repr_html_(self) -> str:
        from markupsafe import Markup

        cards = Markup().join(Markup("<div>{}</div>").format(Markup(v.as_html())) for v in self.values())
        return str(Markup('<div style="display: flex; flex-wrap: wrap; gap: 1em 2em">{}</div>').format(cards))

    @exact_cost.displaying()
    def as_json(self) -> dict[str, object]:
        return {name: value.as_json() for name, value in self.items()}

    @exact_cost.displaying()
    def as_latex(self) -> str:
        return "\n\n".join(value.as_latex().rstrip() for value in self.values())

    @exact_cost.displaying()
    def as_csv(self) -> str:
        """One long table where each variable has just a distribution, and otherwise a table for each."""
        tables = {
            name: value for name, value in self.items() if isinstance(value, Table) and not value.inputs
        }
        if len(tables) < len(self):
            return "\n".join(value.as_csv() for value in self.values())
        lines = [
            (name, outcome, csv_cell(cell))
            for name, table in tables.items()
            for outcome, cell in zip(table.outputs[0].outcomes, table.cells()[0], strict=True)
        ]
        return csv_text([("variable", "outcome", "probability"), *lines])

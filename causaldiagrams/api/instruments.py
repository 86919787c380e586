"""Probing a model with instruments, and recovering one from what they report."""

from __future__ import annotations

from collections.abc import Mapping

from causaldiagrams.api.dag import Dag
from causaldiagrams.api.model import Model
from causaldiagrams.instruments import probing, recovery
from causaldiagrams.instruments.instrument import Choice
from causaldiagrams.instruments.reports import Loci, Outcomes, Reports
from causaldiagrams.models.table import Table


def probe(model: Model, loci: Mapping[str, Choice], exact: bool = False) -> Table:
    """The joint distribution of the branches that these choices realise in `model`."""
    reports = probing.probe(model.core, loci, exact)
    assert isinstance(reports, Table)  # a model in Gauss is refused
    return reports


def recover(name: str, dag: Dag, loci: Loci, data: Reports, outcomes: Outcomes | None = None) -> Model:
    """The model of `dag` that the branches in `data` point to, when `loci` has the choices at each locus.

    `data` is the value of a probe, or a weight for each tuple of branches.
    """
    return Model.holding(recovery.recover(name, dag.core, loci, data, outcomes))

"""Probes: the comb of a DAG with instruments in its gaps."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from causaldiagrams.base.errors import InputError
from causaldiagrams.causal.dag import Dag
from causaldiagrams.diagram import Builder, Diagram, Kind, Label, Local
from causaldiagrams.instruments.instrument import Choice, Do, Instrument, Observe, show_choice
from causaldiagrams.models.model import Category, Model
from causaldiagrams.models.table import Table
from causaldiagrams.models.value import Axis, Value
from causaldiagrams.numeric.weights import Weights


def probe_diagram(dag: Dag, loci: Mapping[str, Choice]) -> Diagram:
    """The state of the branches realised, a wire per locus in the order given. `Do` has no wire.

    A locus that is not listed is left alone, and observing is a copy.
    """
    require_loci(dag, loci.items())
    builder = Builder()
    leaving: dict[str, int] = {}
    reported: dict[str, int] = {}
    for locus in dag.order:
        (arriving,) = builder.add(dag.mechanism(locus), [leaving[parent] for parent in dag.parents[locus]])
        choice = loci.get(locus)
        if isinstance(choice, Instrument):
            outputs = builder.add(_box(locus, choice), [arriving])
            reported[locus], leaving[locus] = outputs[0], outputs[-1] if choice.leaving > 1 else arriving
        elif isinstance(choice, Do):
            (leaving[locus],) = builder.add(_box(locus, choice), [])
        else:
            reported[locus] = leaving[locus] = arriving
    return builder.finish(reported[locus] for locus in loci if locus in reported)


def probe(model: Model, loci: Mapping[str, Choice], exact: bool = False) -> Value:
    """The joint distribution of the branches that these choices realise in `model`."""
    if model.dag is None:
        raise InputError(f"`{model.name}` is not a model of a DAG, so it has no loci to probe")
    if model.category in (Category.REL, Category.GAUSS):
        raise InputError(
            f"instruments are matrices of probabilities, but `{model.name}` is in {model.category}"
        )
    diagram = probe_diagram(model.dag, loci)
    boxes = {
        _box(locus, choice): _table(model, model.dag, locus, choice)
        for locus, choice in loci.items()
        if not isinstance(choice, Observe)
    }
    return model.evaluate(diagram, exact, boxes)


def require_loci(dag: Dag, choices: Iterable[tuple[str, object]]) -> None:
    for locus, choice in choices:
        dag.require([locus])
        if not isinstance(choice, Choice):
            raise InputError(f"at `{locus}`, expected an `Instrument`, `OBSERVE` or a `Do`, not {choice!r}")
        if locus in dag.latent:
            raise InputError(f"`{locus}` is latent in `{dag.name}`, so it has no locus to probe")


def _box(locus: str, choice: Instrument | Do) -> Label:
    """An instrument is one stochastic box, whose outputs are the branch and any value that leaves."""
    if isinstance(choice, Do):
        return Local(show_choice(choice), (), (locus,), Kind.DETERMINISTIC, ("intervention",))
    onward = (locus,) if choice.leaving > 1 else ()
    return Local(
        choice.name, (locus,), (f"{locus} : {choice.name}", *onward), Kind.STOCHASTIC, ("instrument",)
    )


def _table(model: Model, dag: Dag, locus: str, choice: Instrument | Do) -> Table:
    (values,) = model.axes([locus])
    if isinstance(choice, Do):
        setting = Weights.from_function([choice.position(locus, values.outcomes)], len(values.outcomes))
        return Table([], [values], setting, exact=True)
    by_arriving = choice.at(dag, locus, values.outcomes).matrices.transpose(1, 0, 2)
    reported, *onward = _box(locus, choice).cod
    outputs = [Axis(reported, choice.branches), *model.axes(onward)]
    return Table([values], outputs, Weights.of(by_arriving, choice.arriving, by_arriving[0].size), exact=True)

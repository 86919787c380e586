"""Models become `Declared` objects. Names are looked up at once; numbers, and numpy, wait until `get`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from causaldiagrams.base.errors import InputError, Place, did_you_mean, placed
from causaldiagrams.causal.dag import Dag
from causaldiagrams.diagram import Kind
from causaldiagrams.diagram.printing import show_mechanism
from causaldiagrams.elaborate.declared import Declared
from causaldiagrams.elaborate.modelling.entries import Entries, family
from causaldiagrams.elaborate.modelling.lets import DRAWS, Lets, parts_of
from causaldiagrams.elaborate.scope import Scope, require_distinct, require_variables
from causaldiagrams.syntax import tree as s

if TYPE_CHECKING:
    from causaldiagrams.instruments.instrument import Choice, Instrument
    from causaldiagrams.models.model import Model

_CATEGORIES = ("Stoch", "Set", "Rel", "Gauss")


class _TypedModel(Declared["Model"]):
    """A model that keeps its entries, for any model that changes it."""

    def __init__(
        self,
        make: Callable[[], Model],
        place: Place,
        dag: Dag | None,
        entries: Entries,
        needs: Sequence[Declared[Model]] = (),
    ) -> None:
        super().__init__(make, place, dag, needs=needs)
        self.entries = entries


def declare_model(
    statement: s.ModelDeclaration | s.ChangedModel | s.DataModel, scope: Scope
) -> Declared[Model]:
    if isinstance(statement, s.ChangedModel):
        return _declare_changed(statement, scope)
    if isinstance(statement, s.DataModel):
        return _declare_from_data(statement, scope)
    return _declare_typed(statement, scope)


def declare_loci(loci: Sequence[s.Locus], scope: Scope) -> Callable[[Model], dict[str, Choice]]:
    """What `probe(...)` puts at each locus of a model."""
    instruments = _instruments(loci, scope)
    for locus in loci:
        if len(locus.choices) > 1:
            hint = "`|` lists the alternatives in data that are read with `probing`"
            raise InputError("`probe` puts one thing at each locus", locus.choices[1].name.place, hint)

    def choices(model: Model) -> dict[str, Choice]:
        from causaldiagrams.elaborate.modelling.probes import choices_in

        return choices_in(model, loci, instruments)

    return choices


def _instruments(loci: Sequence[s.Locus], scope: Scope) -> dict[str, Declared[Instrument]]:
    require_distinct([locus.variable for locus in loci], "a locus")
    names = [choice.name for locus in loci for choice in locus.choices if choice.how == "instrument"]
    return {name.text: scope.instrument(name) for name in names}


def _declare_typed(statement: s.ModelDeclaration, scope: Scope) -> Declared[Model]:
    name, category = statement.name, statement.category
    dag = scope.dag(statement.dag) if statement.dag else None
    if category and category.text not in _CATEGORIES:
        hint = did_you_mean(category.text, _CATEGORIES) or "a model is in Stoch, Set, Rel or Gauss"
        raise InputError(
            f"unknown category `{category.text}`", category.place, _meant_a_dag(category, scope) or hint
        )
    written, lets = _unfolded(statement.entries, None)
    entries = Entries(written, scope, dag, lets, None)
    if dag and (missing := entries.missing(dag)):
        others = f", nor to {len(missing) - 1} more" if len(missing) > 1 else ""
        mechanism = show_mechanism(missing[0], dag.parents[missing[0]])
        raise InputError(f"`{name.text}` gives no value to the mechanism `{mechanism}`{others}", name.place)
    if not dag and len(entries.dags) == 1:
        dag = next((only for only in entries.dags.values() if not entries.missing(only)), None)

    def make() -> Model:
        from causaldiagrams.elaborate.modelling.typed import typed_model

        return typed_model(name.text, dag, category.text if category else "", entries)

    return _TypedModel(make, name.place, dag, entries)


def _meant_a_dag(category: s.Name, scope: Scope) -> str | None:
    """The hint for `in G`, written in place of `of G`."""
    is_declared = category.text in scope.objects.meanings
    return f"for a model of a DAG, write `of {category.text}`" if is_declared else None


def _declare_changed(statement: s.ChangedModel, scope: Scope) -> Declared[Model]:
    base = scope.model(statement.base)
    earlier = base.entries if isinstance(base, _TypedModel) else None
    written, lets = _unfolded([_unqualified(entry, base.dag, scope) for entry in statement.entries], earlier)
    dag = base.dag and _changed_dag(statement.name.text, written, base.dag)
    entries = Entries(written, scope, dag, lets, earlier)
    entries.changes_data |= earlier is None

    def make() -> Model:
        from causaldiagrams.elaborate.modelling.typed import changed_model

        return changed_model(statement.name.text, dag, base.get(), entries)

    return _TypedModel(make, statement.name.place, dag, entries, [base])


def _unfolded(entries: Sequence[s.Entry], earlier: Entries | None) -> tuple[list[s.Entry], Lets]:
    lets = Lets(
        [entry for entry in entries if isinstance(entry, s.ModelLet)], earlier.lets if earlier else None
    )
    return [lets.unfolded(entry) if isinstance(entry, s.Definition) else entry for entry in entries], lets


def _unqualified(entry: s.Entry, dag: Dag | None, scope: Scope) -> s.Entry:
    """Where a model of `G` is changed, `G[Y | X]` is just `[Y | X]`."""
    if isinstance(entry, s.Definition) and isinstance(target := entry.target, s.Bracket) and target.dag:
        return entry._replace(target=target._replace(dag=None)) if scope.dag(target.dag) is dag else entry
    return entry


def _changed_dag(name: str, entries: Sequence[s.Entry], dag: Dag) -> Dag:
    """`dag` itself, unless a mechanism is given other parents, or a function is given noise."""
    replaced: dict[str, list[str]] = {}
    altered = None
    for entry in entries:
        if isinstance(entry, s.Definition) and isinstance(entry.target, s.Bracket) and not entry.target.dag:
            variable, parents = family(entry.target, dag)
            is_moved = set(parents) != set(dag.parents[variable])
            replaced[variable] = parents if is_moved else list(dag.parents[variable])
            if is_moved or (dag.mechanism(variable).kind is Kind.DETERMINISTIC and _is_noisy(entry.value)):
                altered = entry.target
    if altered is None:
        return dag
    functions = [
        v for v in dag.variables if v not in replaced and dag.mechanism(v).kind is Kind.DETERMINISTIC
    ]
    with placed(altered.place):
        kind = min(dag.kind, Kind.STOCHASTIC)
        changed = Dag(name, {**dag.parents, **replaced}, dag.latent, (), kind, functions, dag.selected)
    for latent, pair in dag.confounders.items():  # a `<->` stays one unless the change has touched it
        if set(changed.children[latent]) == set(pair) and not changed.parents[latent]:
            changed.confounders[latent] = pair
    return changed


def _is_noisy(value: s.Weights | s.Rows | s.Expression) -> bool:
    """Whether it is written with a random draw, or with a row that may have several outcomes."""
    return any(map(_has_several_outcomes, parts_of(value)))


def _has_several_outcomes(part: object) -> bool:
    if isinstance(part, s.Weights):
        cells = [item for item in part.items if not isinstance(item, s.Weights)]
        return sum(not isinstance(cell, s.Number) or cell.value != 0 for cell in cells) > 1
    if isinstance(part, s.OutcomeSet):
        return len(part.members) > 1
    return isinstance(part, s.Operation) and part.operator in DRAWS


def _declare_from_data(statement: s.DataModel, scope: Scope) -> Declared[Model]:
    dag = scope.dag(statement.dag) if statement.dag else None
    if (category := statement.category) and category.text not in ("Stoch", "Gauss"):
        message = f"a model from data is in Stoch or Gauss, not `{category.text}`"
        raise InputError(message, category.place, _meant_a_dag(category, scope))
    listed, made = _outcomes_and_made_variables(statement)
    names = [name for entry in listed for name in entry.types]
    require_distinct(names, "a variable with outcomes")
    loci = statement.probing or ()
    if dag:
        require_variables(dag, [*names, *(locus.variable for locus in loci)])
    elif loci:
        hint = f"write `model {statement.name.text} of G from ...`"
        raise InputError(
            "`probing` recovers the mechanisms of a DAG, so it needs one", loci[0].variable.place, hint
        )
    if loci:
        _refuse_options_with_probing(statement)
    instruments = _instruments(loci, scope)

    def make() -> Model:
        from causaldiagrams.elaborate.modelling.fitted import fitted_model

        return fitted_model(statement, dag, listed, made, instruments)

    return Declared(make, statement.name.place, dag, needs=instruments.values())


def _outcomes_and_made_variables(
    statement: s.DataModel,
) -> tuple[list[s.Outcomes], list[tuple[s.Name, s.Term]]]:
    listed, made = list[s.Outcomes](), list[tuple[s.Name, s.Term]]()
    for entry in statement.entries:
        if isinstance(entry, s.Outcomes):
            listed.append(entry)
        elif (
            isinstance(entry, s.Definition)
            and isinstance(entry.target, s.Name)
            and not isinstance(entry.value, s.Weights | s.Rows)
        ):
            made.append((entry.target, entry.value))
        elif isinstance(entry, s.ModelLet):
            hint = "leave out `let` to make a variable from columns"
            raise InputError("a model from data takes no `let`", entry.name.place, hint)
        else:
            place = entry.target.place if isinstance(entry, s.Definition) else entry.names[0].place
            hint = f"to replace a mechanism, write `model N = {statement.name.text} with {{ ... }}`"
            message = "the braces of a model from data list only outcomes, and variables made from columns"
            raise InputError(message, place, hint)
    return listed, made


def _refuse_options_with_probing(statement: s.DataModel) -> None:
    if statement.smoothing:
        raise InputError("`smoothing` cannot be used with `probing`", statement.smoothing.place)
    if (category := statement.category) and category.text == "Gauss":
        raise InputError("`probing` is for finite models", category.place)
    if statement.fitted:
        raise InputError("`probing` always gives a network, so it takes no `fitted`", statement.fitted.place)

"""Which model a question is about: the one named by `in`, or else the only one that can answer it."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TYPE_CHECKING

from causaldiagrams.base.errors import DependsOnError, InputError
from causaldiagrams.diagram import Diagram, Label, generators_within
from causaldiagrams.elaborate.namespace import ANY_NAME
from causaldiagrams.elaborate.scope import Scope, model_tags, say_which
from causaldiagrams.elaborate.terms import value_boxes as values
from causaldiagrams.elaborate.terms.term_reader import TermReader
from causaldiagrams.syntax import tree as s

if TYPE_CHECKING:
    from causaldiagrams.models.model import Model


class ModelChoice:
    """The models that a statement may mean. `reader` reads bracket terms in the DAG that they all share."""

    def __init__(self, within: s.Name | None, scope: Scope) -> None:
        self._named = scope.model(within) if within else None
        self._models = scope.models.fork()
        if not within and scope.objects.broken and (ANY_NAME in scope.objects.broken or not self._models):
            raise DependsOnError("the model that is meant may be one that has an error")
        dag = self._named.dag if self._named else scope.dag_of_all_models()
        self.reader = TermReader(scope, dag, with_values=True)

    def for_terms(self, diagrams: Sequence[Diagram]) -> Model | None:
        """The model in which these terms have a value, or None if they need none."""
        if self._named:
            return self._named.get()
        boxes = generators_within(values.boxes_in(diagrams, in_other_models=False))
        needs = [need for box in boxes for need in _needs(box)]
        if not needs and all(diagram.boxes or not diagram.dom for diagram in diagrams):
            return None
        plain = [Diagram.of(box) for box in boxes if not isinstance(box, values.ValueBox)]
        return self._only(needs, lambda model: all(map(model.interprets, plain)))

    def with_variables(self, names: Iterable[str]) -> Model:
        return self._named.get() if self._named else self._only([("variable", name) for name in names])

    def _only(self, needs: Sequence[Hashable], fits: Callable[[Model], bool] = lambda _: True) -> Model:
        """The one model that has all these tags and `fits`.

        Only the models that have the rarest tag are tried, so a file with many models stays quick.
        """
        models = self._models
        if not models:
            hint = "declare a `model`; or for data, give `--data`, or in Python the model that `fit` returns"
            raise InputError("this has a value only in a model, and none is declared before it", hint=hint)
        if len(models) == 1:
            return next(iter(models.values())).get()
        likely = models.tagged(min(needs, key=models.count)) if needs else models
        meeting = [name for name in likely if set(needs) <= set(model_tags(name, models[name]))]
        names = [name for name in meeting if fits(models[name].get())]
        if len(names) != 1:
            cause = "several models could be meant:" if names else "this fits none of the models"
            names = names or list(models)
            raise InputError(f"{cause} {', '.join(names)}", hint=say_which(names[0]))
        return models[names[0]].get()


def _needs(box: Label) -> list[Hashable]:
    """The `model_tags` that a model must have for the box to have a value in it."""
    if not isinstance(box, values.ValueBox):
        return [box]
    match box.meaning:
        case values.QueryValue(query=query):
            return [("variable", item.variable.name) for item in query.targets + query.conditions]
        case values.Probing(loci=loci):
            return [("variable", locus) for locus in loci]
        case values.Parameter(written=name):
            return [("parameter", name)]
    return []

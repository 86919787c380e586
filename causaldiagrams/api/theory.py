"""A loaded file, as Python users and the command hold it."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Literal, TypeAlias, TypeVar

from causaldiagrams.api.dag import Dag, effect_query
from causaldiagrams.api.diagram import Diagram
from causaldiagrams.base import progress
from causaldiagrams.base.errors import NOWHERE, InputError, placed, require_text, root_causes
from causaldiagrams.base.garbage import seldom_collected
from causaldiagrams.base.names import unquote
from causaldiagrams.elaborate.declarations import declare_made, equation_reader
from causaldiagrams.elaborate.library import file_named
from causaldiagrams.elaborate.loader import Loader
from causaldiagrams.elaborate.scope import Scope, say_which
from causaldiagrams.elaborate.sorts import Sort
from causaldiagrams.syntax import tree as s
from causaldiagrams.syntax.parser import (
    parse_argument,
    parse_conditions,
    parse_equation,
    parse_sides,
    parse_term,
    tidy,
)

if TYPE_CHECKING:
    from pandas import DataFrame

    from causaldiagrams.api.model import Model
    from causaldiagrams.api.results import Report, Result
    from causaldiagrams.causal.dag import Dag as PlainDag
    from causaldiagrams.causal.derivations.certificate import ProofDestination
    from causaldiagrams.causal.identification.verdict import Identification
    from causaldiagrams.causal.query import Item
    from causaldiagrams.data.significance.dag_verdict import DagTest
    from causaldiagrams.elaborate import results as plain
    from causaldiagrams.instruments.instrument import Instrument
    from causaldiagrams.models.distributions import Marginals
    from causaldiagrams.models.morphism import Factorisation, Morphism
    from causaldiagrams.models.most_probable import MostProbable
    from causaldiagrams.models.value import Value
    from causaldiagrams.render.figure import Figure
    from causaldiagrams.views.values import Printable

T = TypeVar("T")
ARGUMENT = "<argument>"  # the file of a place in text that is passed to a method or a command

Within: TypeAlias = "str | Dag | Model | None"  # a name, the thing itself, or None where only one fits


@seldom_collected()
def load(path: str | os.PathLike[str], strict: bool = True) -> Theory:
    """Read a `.ctheory` file, or any format that `import` reads. No claim is run.

    The first error in the file is raised. With `strict=False`, errors wait in `errors` and in `check()`.
    """
    loader, file = Loader(), file_named(os.fspath(path))
    return Theory(file, loader.read_file(file), loader, strict)


@seldom_collected()
def loads(text: str, path: str | os.PathLike[str] = "<text>", strict: bool = True) -> Theory:
    """Read `.ctheory` text as `load` would if it were saved at `path`."""
    loader, file = Loader(), os.fspath(path)
    return Theory(file, loader.read_text(require_text(text), file), loader, strict)


def _by_place(errors: Iterable[InputError]) -> list[InputError]:
    return sorted(root_causes(errors), key=lambda error: error.place or NOWHERE)


class Theory:
    """A file's declarations and claims. The name of a model or a DAG may be left out where only one fits."""

    def __init__(self, file: str, scope: Scope, loader: Loader, strict: bool) -> None:
        self.file = file
        self.scope = scope
        self.tasks = loader.tasks
        self.sources = loader.sources
        self.statements = loader.statements
        self.inputs = loader.inputs
        self.errors = _by_place(loader.errors)
        if strict and self.errors:
            raise self.errors[0]

    @seldom_collected()
    def check(self, tasks: Iterable[plain.Task] | None = None) -> Report:
        """Run every statement, or only `tasks`. What an imported file would print is left out."""
        from causaldiagrams.api.results import Report
        from causaldiagrams.elaborate import results as plain

        entries: list[plain.Result | plain.Output] = []
        errors = list(self.errors)
        tasks = list(self.tasks if tasks is None else tasks)
        with progress.stage("checking", len(tasks)) as stage:
            for done, task in enumerate(tasks):
                stage.what = f"checking line {task.place.line}"
                stage.reach(done)
                is_own = task.place.file == self.file
                try:
                    entries += [entry for entry in task.run() if is_own or isinstance(entry, plain.Result)]
                except InputError as error:
                    errors.append(error.at(task.place))
        files = {file: text for file, text in self.sources.items() if file != ARGUMENT}
        return Report(entries, _by_place(errors), files, self.scope)

    def info(self, name: str | None = None) -> list[str]:
        """Lines that describe what the file declares, or what it declares by that name."""
        from causaldiagrams.views.info import describe, overview

        return list(describe(self.scope, tidy(name)) if name else overview(self.scope))

    def term(self, text: str, dag: Within = None) -> Diagram:
        """The diagram of a term. Bracket terms are those of `dag`."""
        term = self._parsed(parse_term, text)
        within, scope = self._context(dag)
        with placed(term.place):
            return Diagram(equation_reader(within, scope).diagram(term), scope)

    def normalise(self, text: str | Diagram, dag: Within = None) -> str:
        """The normal form of a term, as a term. Equal terms give the same text."""
        from causaldiagrams.elaborate.proofs.premises import Premises

        diagram = text if isinstance(text, Diagram) else self.term(text, dag)
        return Premises(self._context(dag)[1]).show(diagram.core.normal)

    def prove(self, equation: str, dag: Within = None) -> Result:
        """Search for a proof of `"a = b"`, or a countermodel. The `explanation` has it as text."""
        from causaldiagrams.api.results import Result
        from causaldiagrams.elaborate.proofs.theorems import Goal

        lhs, rhs = self._parsed(parse_equation, equation)
        within, scope = self._context(dag)
        name = s.Name(scope.equations.unused_name("found"), NOWHERE)
        with placed(lhs.place):
            return Result.of(Goal(s.Refute(name, within, lhs, rhs), lhs.place, scope).proved(), scope)

    def eval(
        self,
        text: str | Diagram | None = None,
        model: Within = None,
        exact: bool = False,
        interval: float | None = None,
    ) -> Value | Factorisation:
        """The value of a term or a query: a `Table`, or in Gauss a `Gaussian`. A morphism is factorised.

        On a sample, `interval=0.95` gives the value `low` and `high`, the ends of a confidence interval.
        With no `text`, the query is the marked effect.
        """
        from causaldiagrams.elaborate.values.questions import valuation

        if isinstance(text, Diagram):
            from causaldiagrams.elaborate.values.given_diagrams import value_of_diagram

            return value_of_diagram(text.core, *self._context(model), exact, interval)
        text = self.marked_effect(model) if text is None else text
        return valuation(self._parsed(parse_term, text), *self._context(model), interval)(exact)

    def marginals(self, evidence: str = "", model: Within = None, exact: bool = False) -> Marginals:
        """Every variable's distribution, given evidence as in `P(... | evidence)`."""
        from causaldiagrams.models.distributions import Marginals

        chosen, conditions = self._evidence(evidence, model)
        return Marginals(chosen.core.answer_each(conditions, exact))

    def most_probable(self, evidence: str = "", model: Within = None, exact: bool = False) -> MostProbable:
        """The most probable outcome of all the variables, given evidence as for `marginals`."""
        from causaldiagrams.models.most_probable import most_probable

        chosen, conditions = self._evidence(evidence, model)
        return most_probable(chosen.core, conditions, exact)

    def fit(
        self,
        data: str | os.PathLike[str] | DataFrame,
        dag: Within = None,
        weight: str | None = None,
        smoothing: float = 0,
        missing: Literal["drop"] | None = None,
        outcomes: Mapping[str, Sequence[object]] | None = None,
        fitted: bool = False,
        gauss: bool = False,
        where: str | None = None,
        variables: Mapping[str, str] | None = None,
    ) -> Model:
        """As `model Data of DAG from ...`, for the path of a CSV file or a pandas `DataFrame`.

        `where` and `variables` are written as in a file: `"age >= 25"`, and `{"old": "age > 50"}`.
        """
        from causaldiagrams.api.samples import read_sample

        graph = self.dag(dag).core if dag or any(self.scope.dags()) else None
        if isinstance(data, str | os.PathLike):
            self.inputs.append(os.fspath(data))
        return read_sample(
            data, graph, weight, smoothing, missing, outcomes, fitted, gauss, where, variables, self.sources
        )

    def test(self, model: Within = None, level: float = 0.05) -> DagTest:
        """Tests of all that a sample's DAG, or else the file's only one, implies about that sample."""
        chosen = self._model(model, [])
        return chosen.test(chosen.dag or self.dag(), level)

    def marked_effect(self, dag: Within = None) -> str:
        """The query for the effect of the exposures on the outcomes that a dagitty file marks.

        On a sample's frequencies, an outcome that is a measurement is asked for its mean.
        """
        graph = self.dag(dag)
        if not (graph.exposures and graph.outcomes):
            hint = "give a query, such as `P(Y | do(X))`"
            raise InputError(f"`{graph.name}` does not mark an exposure and an outcome", hint=hint)
        return effect_query(graph, mean=self._is_measured(graph.outcomes, dag))

    def _is_measured(self, outcomes: Sequence[str], model: Within) -> bool:
        if model is None or isinstance(model, str | Dag) or len(outcomes) > 1:
            return False
        from causaldiagrams.data.estimation import EstimatedModel

        core = model.core
        return isinstance(core, EstimatedModel) and any(
            name in core.outcomes and core.sample.is_measurement(name) for name in outcomes
        )

    def identify(
        self, query: str | None = None, dag: Within = None, sources: str | Iterable[str] = ()
    ) -> Identification:
        """A formula for `P(...)`, or else the marked effect, over the observed distribution; or why not.

        `sources` are other distributions to use in its place, each a query such as `P(X, Y | do(Z))`.
        """
        from causaldiagrams.elaborate.values.questions import identification

        query = self.marked_effect(dag) if query is None else query
        within, scope = self._context(dag)
        texts = [sources] if isinstance(sources, str) or not isinstance(sources, Iterable) else sources
        known = [self._parsed(parse_term, text, f"<source {n}>") for n, text in enumerate(texts, 1)]
        found = identification(self._parsed(parse_term, query), within, known, scope)()
        found.destination = partial(self._proof_destination, found.dag)
        return found

    def _proof_destination(self, dag: PlainDag) -> ProofDestination:
        from causaldiagrams.api.proof_destinations import destination_of
        from causaldiagrams.formats.exchange import READABLE
        from causaldiagrams.formats.files import extension

        return destination_of(dag, None if extension(self.file) in READABLE else self.scope)

    def draw(
        self,
        what: str | Diagram | None = None,
        direction: str | None = None,
        normal: bool = False,
        dag: Within = None,
        proof: bool = False,
        plain: bool = False,
        wire_labels: bool = False,
        folded: bool = False,
    ) -> Figure:
        """A picture of a term or an equation, of the DAG, axiom or proof of that name, or of the only one.

        With `proof`, `what` is a query, and the picture is of the derivation of its formula. The last
        three options are those of `ctheory render`.
        """
        from causaldiagrams.views.pictures import Illustrator

        within, scope = self._context(dag)
        illustrator = Illustrator(scope, direction, normal, plain, wire_labels, folded)
        if proof:
            query = None if what is None else require_text(what)
            return illustrator.derivation(self.identify(query, dag).certificate)
        if what is None:
            return illustrator.only()
        if isinstance(what, Diagram):
            return illustrator.diagram(what.core)
        if hasattr(what, "as_json"):
            raise InputError(
                f"expected text, not {type(what).__name__}", hint="`chart` draws values and tests"
            )
        named = illustrator.named(tidy(require_text(what)))
        return named or illustrator.terms(self._parsed(parse_sides, what), within)

    def chart(self, found: Printable | DagTest, title: str = "") -> Figure:
        """The chart of what `eval` or `marginals` gave. For a `test`, the DAG with its failing pairs."""
        from causaldiagrams.data.significance.dag_verdict import DagTest
        from causaldiagrams.render.dags import draw_failing_pairs
        from causaldiagrams.render.panel import Presentation
        from causaldiagrams.views.pictures import chart

        if isinstance(found, DagTest):
            return draw_failing_pairs(found.dag, found.failing_pairs, Presentation(self.scope.styles))
        return chart(found, require_text(title))

    @progress.stage("converting")
    def converted(self, path: str, name: str | None = None) -> tuple[str, Sequence[str]]:
        """The text of a model or a DAG in the format that `path` ends in, and what that format loses."""
        from causaldiagrams.formats import exchange
        from causaldiagrams.formats.files import extension
        from causaldiagrams.syntax.chyp.writer import as_ctheory

        if extension(self.file) == ".chyp" and extension(path) == ".ctheory":
            return as_ctheory(self.statements[self.file]), []
        models = self.scope.models
        is_graph = extension(path) in exchange.GRAPHS or not models or (name and name not in models)
        chosen = self.dag(name).core if is_graph else self.model(name).core
        return exchange.write(chosen, path), exchange.cautions(chosen, path)

    def notes(self, model: Within = None) -> list[str]:
        """Remarks on the file's models that have been used so far, and on `model`."""
        used = [declared.get() for declared in self.scope.models.values() if declared.is_made]
        if model is not None and not isinstance(model, str | Dag) and model.core not in used:
            used.append(model.core)
        return [f"{each.name}: {note}" for each in used for note in each.notes]

    def model(self, name: str | None = None) -> Model:
        return self._model(name, [])

    def dag(self, name: Within = None) -> Dag:
        within, scope = self._context(name)
        if within:
            return Dag.holding(scope.dag(within), scope.styles)
        dags = list(scope.dags())
        if not dags:
            raise InputError("no DAG is declared")
        if len(dags) > 1:
            listed = ", ".join(dag.name for dag in dags)
            raise InputError(f"several DAGs could be meant: {listed}", hint=say_which(dags[0].name))
        return Dag.holding(dags[0], self.scope.styles)

    def instrument(self, name: str) -> Instrument:
        within, scope = self._context(name)
        return scope.instrument(within or s.Name(name, NOWHERE)).get()

    def morphism(self, name: str) -> Morphism:
        within, scope = self._context(name)
        return scope.morphism(within or s.Name(name, NOWHERE)).get()

    def __repr__(self) -> str:
        return f"<Theory {self.file}>"

    def _context(self, name: Within) -> tuple[s.Name | None, Scope]:
        """The name of a model or a DAG, and its scope. `T` and `T.M` lead inside the block `theory T`."""
        if name is not None and not isinstance(name, str):
            if not (hasattr(name, "core") and hasattr(name, "variables")):
                kind = type(name).__name__
                hint = "`fit` makes a model from data" if kind == "DataFrame" else None
                raise InputError(f"expected a model, a DAG or the name of one, not {kind}", hint=hint)
            scope = self.scope.copy()
            given = s.Name(scope.objects.unused_name(name.name), NOWHERE)
            declare_made(name.core, given, scope)
            return given, scope
        scope, text = self.scope, unquote(tidy(name or ""))
        while text:
            theory = text if text in scope.objects.meanings else text.partition(".")[0]
            declaration = scope.objects.declarations.get(theory)
            if not declaration or declaration.sort is not Sort.THEORY:
                return s.Name(text, NOWHERE), scope
            scope = scope.theory(s.Name(theory, NOWHERE)).scope
            text = text[len(theory) + 1 :]
        return None, scope

    def _evidence(self, text: str, model: Within) -> tuple[Model, Sequence[Item]]:
        conditions = self._parsed(parse_conditions, text) if require_text(text).strip() else []
        return self._model(model, [item.variable.name for item in conditions]), conditions

    def _model(self, name: Within, variables: list[str]) -> Model:
        from causaldiagrams.api.model import Model
        from causaldiagrams.elaborate.values.model_choice import ModelChoice

        return Model.holding(ModelChoice(*self._context(name)).with_variables(variables))

    def _parsed(self, parse: Callable[[str, str], T], text: str, file: str = ARGUMENT) -> T:
        return parse_argument(parse, text, file, self.sources)

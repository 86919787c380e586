"""Which picture a name, a term, a result or a value gets."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from copy import copy
from typing import TYPE_CHECKING

from causaldiagrams.base.errors import NOWHERE, InputError, NotIdentifiable, Place, placed
from causaldiagrams.causal.dag import Dag
from causaldiagrams.diagram import Conditional, Diagram, Generator, only_box
from causaldiagrams.diagram.shorthand import written_as
from causaldiagrams.elaborate.declared import Declared, Equation
from causaldiagrams.elaborate.results import Result, Step, Verdict
from causaldiagrams.elaborate.scope import Scope
from causaldiagrams.elaborate.sorts import Sort
from causaldiagrams.elaborate.terms.term_reader import TermReader
from causaldiagrams.elaborate.terms.value_boxes import Numeral, Parameter, QueryValue, ValueBox, ValueDiagram
from causaldiagrams.elaborate.values.questions import identification
from causaldiagrams.kernel.conditioning import product_rule
from causaldiagrams.render import diagrams
from causaldiagrams.render.dags import draw_dag
from causaldiagrams.render.figure import Figure
from causaldiagrams.render.folding import dag_of_comb, fold, folded_box
from causaldiagrams.render.panel import Panel, Presentation
from causaldiagrams.syntax import tree as s
from causaldiagrams.views.catalogue import Entry, catalogue, named
from causaldiagrams.views.derivations import draw_derivation

if TYPE_CHECKING:
    from causaldiagrams.causal.derivations.certificate import Certificate
    from causaldiagrams.causal.identification.verdict import Identification
    from causaldiagrams.views.values import Printable

_MOST_ALTERNATIVES = 2


class Illustrator:
    """Draws what a scope declares. With `normal`, terms are drawn in normal form and not as written.

    The other options are those of a `Presentation`.
    """

    def __init__(
        self,
        scope: Scope,
        direction: str | None = None,
        normal: bool = False,
        plain: bool = False,
        wire_labels: bool = False,
        folded: bool = False,
    ) -> None:
        self.scope, self.normal = scope, normal
        self.presentation = Presentation(scope.styles, plain, wire_labels, folded)
        self.direction, self.dag_direction = direction or "up", direction

    def drawable(self) -> Iterator[Entry]:
        """Every DAG, `let`, axiom and theorem."""
        for entry in sorted(catalogue(self.scope), key=lambda entry: entry.place):
            is_drawn = isinstance(entry.meaning, Dag | Equation | Diagram)
            is_network = isinstance(entry.meaning, Declared) and entry.meaning.brings_dag
            if is_network or (is_drawn and not isinstance(entry.meaning, ValueDiagram)):
                yield entry

    def only(self) -> Figure:
        """The picture of the one thing that the file has to draw."""
        entries = list(self.drawable())
        if len(entries) != 1:
            hint = f"name what to draw, such as `{entries[0].name}`, or give a folder" if entries else None
            raise InputError(
                f"this file has {len(entries)} things to draw, and one output holds one", hint=hint
            )
        return self.entry(entries[0])

    def entry(self, entry: Entry) -> Figure:
        """A `let` that would be one box is shown by the equation that defines it."""
        inner = self._within(entry.scope)
        if entry.sort is Sort.LET and isinstance(term := entry.meaning, Diagram) and not self.normal:
            with placed(entry.place):
                if isinstance(only := only_box(term), Conditional):
                    joint, product = product_rule(only)
                    return inner.equation(joint, product.normal)
                box = folded_box(fold(Panel(term), inner.presentation).diagram)
                if box and not dag_of_comb(term):
                    return inner.equation(term, written_as(term, None))
        return inner._declared(entry)

    def _within(self, scope: Scope) -> Illustrator:
        inner = copy(self)
        inner.scope, inner.presentation = scope, self.presentation._replace(styles=scope.styles)
        return inner

    def _declared(self, entry: Entry) -> Figure:
        meaning = entry.meaning
        with placed(entry.place):
            if isinstance(meaning, Equation):
                return self._claim(meaning, entry.place)
            if isinstance(meaning, Generator | Diagram):
                return self.diagram(Diagram.of(meaning) if isinstance(meaning, Generator) else meaning)
            dag = meaning if isinstance(meaning, Dag) else getattr(meaning, "dag", None)
            if dag is None:
                raise InputError(f"the {entry.sort} `{entry.name}` has no picture")
            return self.dag(dag)

    def dag(self, dag: Dag) -> Figure:
        return draw_dag(dag, self.dag_direction, self.presentation)

    def named(self, name: str) -> Figure | None:
        """The picture of what is declared by that name, if anything but a type is."""
        found = [entry for entry in named(catalogue(self.scope), name) if type(entry.meaning) is not tuple]
        return self._within(found[0].scope)._declared(found[0]) if found else None

    def terms(self, terms: Sequence[s.Term], within: s.Name | None) -> Figure:
        """A term, or the two sides of an equation."""
        term, scope = terms[0], self.scope
        reader = TermReader(scope, scope.dag(within) if within else None, with_values=True)
        if len(terms) == 2:
            lhs, rhs = reader.equal_sides(terms)
            return self.equation(lhs, rhs)
        if isinstance(term, s.QueryTerm):
            return self.formula(identification(term, within, (), scope)())
        if isinstance(term, s.Probe):
            return self._probe(term, within)
        return self.diagram(reader.diagram(term))

    def formula(self, identified: Identification) -> Figure:
        if identified.formula is None:
            raise NotIdentifiable(str(identified))
        return self.diagram(identified.formula.diagram())

    def derivation(self, certificate: Certificate) -> Figure:
        return draw_derivation(certificate, self.direction, self.presentation)

    def result(self, result: Result) -> Figure:
        """A proof, or the two sides of what is refuted outright."""
        first, inner = result.steps[0], copy(self)
        inner.presentation = self.presentation._replace(styles=self.presentation.styles.at(result.place))
        if result.verdict is Verdict.REFUTED and result.ok and first.target is not None:
            return inner.equation(first.source, first.target, equal=False)
        return inner._proof(result.steps)

    def _proof(self, steps: Sequence[Step]) -> Figure:
        first, links = self._shown(steps[0].source), [link for step in steps for link in self._links(step)]
        return diagrams.draw_proof(first, links, self.direction, presentation=self.presentation)

    def _claim(self, equation: Equation, place: Place) -> Figure:
        if equation.result:
            return self.result(equation.result())
        if equation.support is not None:
            return self.diagram(equation.lhs)
        if equation.theorem.get():
            return self.equation(equation.lhs, equation.rhs)
        unproved = Step(place, equation.lhs, equation.rhs, "use", reason="unproved")
        return self._proof([unproved])

    def _links(self, step: Step) -> Iterator[diagrams.ChainStep]:
        if step.found:
            yield from (drawn for link in step.found for drawn in self._links(link))
        elif step.target is None:
            yield diagrams.ChainStep(None, step.by, expected=step.gives[:_MOST_ALTERNATIVES])
        else:
            before, after = (
                self._boxes(step.source, step.source_boxes),
                self._boxes(step.target, step.target_boxes),
            )
            expected = step.gives[:_MOST_ALTERNATIVES]
            yield diagrams.ChainStep(self._shown(step.target), step.by, before, after, not step.ok, expected)

    def _boxes(self, diagram: Diagram, boxes: Collection[int]) -> Collection[int]:
        return {diagram.normalised[1][box] for box in boxes} - {-1} if self.normal else boxes

    def _shown(self, diagram: Diagram) -> Diagram:
        for box in diagram.boxes if isinstance(diagram, ValueDiagram) else ():
            if isinstance(box, ValueBox) and not isinstance(box.meaning, QueryValue | Numeral | Parameter):
                raise InputError(
                    "this is a value and not a diagram", hint="`ctheory eval -o` draws its table"
                )
        return diagram.normal if self.normal else diagram

    def diagram(self, diagram: Diagram, made: Collection[int] = ()) -> Figure:
        shown = self._shown(diagram)
        if (name := dag_of_comb(shown)) and name in self.scope.objects.meanings:
            dag = self.scope.dag(s.Name(name, NOWHERE))
            folded = fold(Panel(shown), self.presentation).diagram
            return diagrams.draw_comb(dag, self.direction, self.presentation, folded_box(folded))
        return diagrams.draw_diagram(shown, self.direction, made, self.presentation)

    def equation(self, lhs: Diagram, rhs: Diagram, equal: bool = True) -> Figure:
        sides = self._shown(lhs), self._shown(rhs)
        return diagrams.draw_equation(*sides, self.direction, equal, self.presentation)

    def _probe(self, probe: s.Probe, within: s.Name | None) -> Figure:
        from causaldiagrams.elaborate.modelling.probes import choice_of
        from causaldiagrams.instruments.probing import probe_diagram

        variables = [locus.variable for locus in probe.loci]
        dag = self.scope.dag(within) if within else self.scope.only_dag(variables)
        loci = {}
        for variable, (choice, *_) in probe.loci:
            names = [choice.name] if choice.how == "instrument" else []
            loci[variable.text] = choice_of(choice, {n.text: self.scope.instrument(n) for n in names})
        return self.diagram(probe_diagram(dag, loci))


def chart(values: Printable, title: str = "") -> Figure:
    """Bars or a heat map for a table, or a panel for each of several marginals."""
    from causaldiagrams.models.gauss.gaussian import Gaussian
    from causaldiagrams.models.table import Table
    from causaldiagrams.render import charts

    if isinstance(values, Table | Gaussian) and values.interval:
        return charts.draw_intervals(values.estimates(), values.interval.title, title)
    if isinstance(values, Table):
        return charts.draw_table(values, title)
    several = values if isinstance(values, Mapping) else {title: values}
    tables = {name: value for name, value in several.items() if isinstance(value, Table)}
    if len(tables) == len(several):
        return charts.draw_marginals(tables, title)
    normals = {}
    for name, value in several.items():
        if not isinstance(value, Gaussian) or value.inputs or len(value.outputs) != 1:
            raise InputError("only a table, or the distribution of one real variable, can be plotted")
        try:
            normals[name] = float(value.mean[0]), float(value.covariance[0, 0]) ** 0.5
        except TypeError:
            raise InputError("a distribution with parameters cannot be plotted") from None
    return charts.draw_normals(normals, title if isinstance(values, Mapping) else "")

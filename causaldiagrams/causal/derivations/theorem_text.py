"""A derivation as `.ctheory` theorems."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import groupby

from causaldiagrams.base import limits
from causaldiagrams.base.names import quote, quote_outcome
from causaldiagrams.causal.dag import show_variables
from causaldiagrams.causal.derivations.derivation import Derivation
from causaldiagrams.causal.derivations.line_boxes import Box, LineBoxes, Ordering
from causaldiagrams.causal.formulas.factors import Probability, Product, Ratio, Wire, bottom_up

IDENTIFY = "identify"
_WIDTH = 96  # a longer diagram gets a line for each box


class ProofWriter:
    """Each derivation that is cited becomes a lemma. `fresh` makes unused names.

    A ratio becomes a `let` if `may_name`. A `let` has no `in`, so it cannot say which DAG it means.
    """

    def __init__(
        self,
        derivation: Derivation,
        ordered: Ordering,
        dag_name: str,
        fresh: Callable[[str], str],
        may_name: bool,
    ) -> None:
        self.derivation, self.dag_name, self.fresh, self.may_name = derivation, dag_name, fresh, may_name
        self.line_boxes = LineBoxes(derivation, ordered)
        self.names: dict[Derivation, str] = {}
        self._ratios: dict[Ratio, str] = {}  # the term that stands for each
        self._lets: list[str] = []

    def statements(self) -> list[str]:
        """The main theorem is the last."""
        written, joints = [], set(self.line_boxes.joints.values())
        for derivation in self.derivation.with_lemmas():
            for ratio in derivation.ratios():
                if ratio not in self._ratios:
                    written += self._define(ratio)
            stem = "joint" if derivation in joints else "part"
            self.names[derivation] = self.fresh("effect" if derivation is self.derivation else stem)
            lines = [
                (line.formula, quote(self.names[line.lemma]) if line.lemma else str(line.by))
                for line in derivation.lines
            ]
            written.append(self._theorem(derivation, lines))
        return written

    def naming_latents(self) -> list[Probability]:
        """The probabilities that have conditions and name a latent."""
        main = self.derivation
        factors = bottom_up((main.query, *[factor for line in main.lines for factor in line.formula]))
        return [
            each
            for each in factors
            if isinstance(each, Probability) and each.given and not main.latent.isdisjoint(each.free)
        ]

    def supports(self) -> list[str]:
        """An axiom of full support for the conditions of each of those."""
        ordered = self.line_boxes.ordered
        terms = [
            " || ".join(show_variables(ordered(names)) for names in (each.given, each.intervened) if names)
            for each in self.naming_latents()
        ]
        return [
            f"axiom {quote(self.fresh('support'))} : full({self.dag_name}[{term}])"
            for term in dict.fromkeys(terms)
        ]

    def in_one_step(self) -> list[str]:
        """Just the last line, by the tactic `identify`."""
        lets = [let for ratio in self.derivation.ratios() for let in self._define(ratio)]
        self.names[self.derivation] = self.fresh("effect")
        return [*lets, self._theorem(self.derivation, [(self.derivation.result, IDENTIFY)])]

    def _define(self, ratio: Ratio) -> list[str]:
        inputs, evidence, head, fixed = self.line_boxes.of_ratio(ratio)
        diagram = self._diagram(ratio.numerator, inputs, head, fixed, evidence)
        if not self.may_name:
            limits.require(len(diagram), limits.DERIVATION_SIZE, "or more characters in one ratio")
            self._ratios[ratio] = f"({diagram})"
            return []
        self._lets.append(self.fresh("ratio"))
        self._ratios[ratio] = quote(self._lets[-1])
        return [f"let {self._ratios[ratio]} = {diagram}"]

    def _theorem(self, derivation: Derivation, lines: Sequence[tuple[Product, str]]) -> str:
        inputs, outputs = self.line_boxes.boundary(derivation)
        fixed = derivation.fixed
        first = self._term((derivation.query,), inputs, outputs, fixed)
        terms = [self._term(formula, inputs, outputs, fixed) for formula, _ in lines]
        width = max((len(term) for term in terms if "\n" not in term), default=0)
        steps = [f"= {term:{width}}  by {by}" for term, (_, by) in zip(terms, lines, strict=True)]
        heading = f"theorem {quote(self.names[derivation])} in {self.dag_name} : {first}"
        return "\n".join([heading, *(steps or [f"= {first}"])]).replace("\n", "\n  ")

    def _term(
        self, formula: Product, inputs: Sequence[str], outputs: Sequence[str], fixed: Mapping[str, str]
    ) -> str:
        boxes = self.line_boxes.boxes(formula, fixed)
        if len(boxes) == 1 and isinstance(factor := boxes[0].factor, Probability):
            conditions = self.line_boxes.ordered(factor.free - factor.head)
            if [name for name in conditions if name not in boxes[0].outcomes] == list(inputs):
                return _query(factor, outputs, conditions, boxes[0].outcomes)
        return self._diagram(formula, inputs, outputs, fixed)

    def _diagram(
        self,
        formula: Product,
        inputs: Sequence[str],
        outputs: Sequence[str],
        fixed: Mapping[str, str],
        evidence: Sequence[str] = (),
    ) -> str:
        wires = _WireNames(self._lets)
        header = ", ".join(f"{wires.of([Wire(name)])} : {quote(name)}" for name in inputs)
        returned, given = wires.of(map(Wire, outputs)), wires.of(map(Wire, evidence))
        lines = [
            f"{wires.of(box.wires[name] for name in box.outputs)} = {self._call(box, wires)}"
            for box in self.line_boxes.boxes(formula, fixed)
        ]
        if not evidence and lines[-1].startswith(f"{returned} = "):
            returned = lines.pop().removeprefix(f"{returned} = ")
        lines.append(f"return {returned} given {given}" if given else f"return {returned}")
        if len(line := f"diagram ({header}) {{ {';  '.join(lines)} }}") <= _WIDTH:
            return line
        return "\n".join([f"diagram ({header}) {{", *lines]).replace("\n", "\n  ") + "\n}"

    def _call(self, box: Box, wires: _WireNames) -> str:
        factor, outcomes = box.factor, box.outcomes
        if isinstance(factor, Probability):
            arguments = wires.of(box.wires[name] for name in box.inputs if name not in outcomes)
            return f"{_query(factor, box.outputs, box.inputs, outcomes)}({arguments})"
        arguments = ", ".join(
            f"P({quote(name)} | do({_item(name, outcomes)}))()"
            if name in outcomes
            else wires.of([box.wires[name]])
            for name in box.inputs
        )
        return f"{self._ratios[factor]}({arguments})"


class _WireNames:
    """A wire is its variable in lower case, with primes where that is taken."""

    def __init__(self, taken: Iterable[str]) -> None:
        self._taken = {*taken, "given"}
        self._names: dict[Wire, str] = {}

    def of(self, wires: Iterable[Wire]) -> str:
        return ", ".join(map(self._name, wires))

    def _name(self, wire: Wire) -> str:
        if wire not in self._names:
            name = wire.variable.lower()
            while name in self._taken:
                name += "'"
            self._taken.add(name)
            self._names[wire] = quote(name)
        return self._names[wire]


def _query(
    query: Probability, targets: Sequence[str], conditions: Sequence[str], outcomes: Mapping[str, str]
) -> str:
    stretches = [
        ("do({})" if is_set else "{}").format(", ".join(_item(name, outcomes) for name in names))
        for is_set, names in groupby(conditions, query.intervened.__contains__)
    ]
    bar = " | " if stretches else ""
    return f"P({show_variables(targets)}{bar}{', '.join(stretches)})"


def _item(name: str, outcomes: Mapping[str, str]) -> str:
    return f"{quote(name)} = {quote_outcome(outcomes[name])}" if name in outcomes else quote(name)

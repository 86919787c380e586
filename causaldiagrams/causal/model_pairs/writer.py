"""A pair of models as `.ctheory` text, with assertions of where they agree and differ."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Sequence
from fractions import Fraction
from itertools import chain, groupby, product
from typing import NamedTuple

from causaldiagrams.base import limits
from causaldiagrams.base.budget import Budget
from causaldiagrams.base.names import quote
from causaldiagrams.base.wording import listed_names
from causaldiagrams.causal.dag import show_variables
from causaldiagrams.causal.formulas.notation import TEXT, show_outcome, show_query
from causaldiagrams.causal.formulas.problem import Source, SourcesProblem
from causaldiagrams.causal.model_pairs.bits import Bit, BitModel, BitRule, Parity
from causaldiagrams.causal.model_pairs.comparison import TABLE_BITS, PairComparison
from causaldiagrams.causal.model_pairs.exact import ParityLaw, chance_of
from causaldiagrams.causal.model_pairs.outcome_names import TRUTH_VALUES
from causaldiagrams.causal.query import Item, Query, as_wires

_TABLE_WIRES = 30  # a table with more wires has too many axes


class Disagreement(NamedTuple):
    """One cell of the query, and its value in each model."""

    cell: Query
    first: Fraction
    second: Fraction


class PairWriter:
    def __init__(
        self, problem: SourcesProblem, comparison: PairComparison, dag_name: str, fresh: Callable[[str], str]
    ) -> None:
        self.problem, self.dag, self.comparison = problem, problem.dag, comparison
        self.codings, self.dag_name, self.fresh = comparison.codings, dag_name, fresh
        self.names = [quote(fresh(stem)) for stem in ("First", "Second")]
        self.declarations: list[str] = []
        self.entries: list[str] = []  # of generators, which both models share

    def text(self, disagreement: Disagreement) -> str:
        first, second = self.comparison.models
        agreements = [line for source in self.problem.sources for line in self._agreement(source)]
        differing = self.dag.in_order({bit.variable for bit in first if first[bit] != second[bit]})
        lines = [f"# Two models that differ only at {listed_names(differing)}.", *self.declarations]
        for name, model in zip(self.names, self.comparison.models, strict=True):
            entries = [*self._outcome_entries(), *self._mechanisms(model), *self.entries]
            lines += [f"model {name} of {self.dag_name} {{", *[f"  {entry}" for entry in entries], "}"]
        lines += ["# They agree on all that is known,", *dict.fromkeys(agreements), "# but not on the query."]
        query = self.problem.query
        if self._is_small(item.variable.name for item in query.entries):
            lines.append(self._compared(show_query(query, TEXT), "!="))
        for name, value in zip(self.names, (disagreement.first, disagreement.second), strict=True):
            lines.append(f"assert {show_query(disagreement.cell, TEXT)} = {value} in {name}")
        return "\n".join(lines) + "\n"

    # Models

    def _outcome_entries(self) -> list[str]:
        variables: dict[tuple[str, ...], list[str]] = {}
        for name, coding in self.codings.items():
            if coding.outcomes != TRUTH_VALUES or self._is_ambiguous(name):
                variables.setdefault(tuple(coding.outcomes), []).append(name)
        return [
            f"{show_variables(names)} : {{{', '.join(map(_outcome, outcomes))}}}"
            for outcomes, names in variables.items()
        ]

    def _mechanisms(self, model: BitModel) -> list[str]:
        entries = []
        for name in self.dag.order:
            parents = self.dag.parents[name]
            head = f"[{quote(name)} | {show_variables(parents)}]" if parents else f"[{quote(name)}]"
            entries.append(f"{head} = {self._mechanism(name, model)}")
        return entries

    def _mechanism(self, name: str, model: BitModel) -> str:
        bits, outcomes = self.codings[name]
        rules = [model[bit] for bit in bits]
        if self._is_ambiguous(name):
            return self._table(name, rules)
        if outcomes == TRUTH_VALUES:
            return self._rule(rules[0])
        if not any(rule.reads for rule in rules):
            return self._table(name, rules)
        branches = list(map(_outcome, outcomes))
        for rule in reversed(rules):
            pairs = zip(branches[::2], branches[1::2], strict=True)
            branches = [f"(if {self._rule(rule)} then {high} else {low})" for low, high in pairs]
        return branches[0][1:-1]

    def _is_ambiguous(self, name: str) -> bool:
        """Whether a parent has the name of an outcome, so that an expression could not tell them apart."""
        parents = self.dag.parents[name]
        return any(outcome in parents for each in (name, *parents) for outcome in self.codings[each].outcomes)

    def _table(self, name: str, rules: Sequence[BitRule]) -> str:
        read = {bit.variable for rule in rules for bit in rule.reads}
        parents, rows = self.dag.parents[name], []
        for pattern in product(*[self.codings[p].outcomes if p in read else [None] for p in parents]):
            known = [self.codings[p].values(o) for p, o in zip(parents, pattern, strict=True) if o]
            mask = {bit: 1 << place for place, bit in enumerate(chain(*known))}
            cell = sum(mask[bit] * value for values in known for bit, value in values.items())
            weights = [Fraction(1)]
            for chance in (chance_of(rule, cell, mask) for rule in rules):
                weights = [weight * side for weight in weights for side in (1 - chance, chance)]
            row = f"[{', '.join(map(str, weights))}]"
            rows.append(f"{', '.join(_outcome(o) if o else '_' for o in pattern)} -> {row}")
        return f"{{ {'  '.join(rows)} }}" if parents else row

    def _rule(self, rule: BitRule) -> str:
        gates = [" and ".join(_grouped(self._parity(parity)) for parity in gate) for gate in rule.gates]
        return _sum(gates if gates and rule.parity == Parity() else [*gates, self._parity(rule.parity)])

    def _parity(self, parity: Parity) -> str:
        terms = [self._odd(list(bits)) for _, bits in groupby(sorted(parity.reads), lambda bit: bit.variable)]
        if not terms:
            return f"flip({parity.noise})" if 0 < parity.noise < 1 else TRUTH_VALUES[int(parity.noise)]
        if parity.noise == 1:
            return f"not {_grouped(_sum(terms))}"
        return _sum([*terms, f"flip({parity.noise})"] if parity.noise else terms)

    def _odd(self, bits: Sequence[Bit]) -> str:
        """The condition that an odd number of these bits of one variable are set."""
        name = bits[0].variable
        if self.codings[name].outcomes == TRUTH_VALUES:
            return quote(name)
        return " or ".join(
            f"{quote(name)} == {_outcome(outcome)}" for outcome in self._odd_outcomes(name, bits)
        )

    def _odd_outcomes(self, name: str, bits: Iterable[Bit]) -> list[str]:
        coding = self.codings[name]
        return [
            outcome for outcome in coding.outcomes if sum(map(coding.values(outcome).__getitem__, bits)) % 2
        ]

    # Assertions

    def _compared(self, term: str, sign: str = "=") -> str:
        return f"assert ({term} in {self.names[0]}) {sign} ({term} in {self.names[1]})"

    def _is_small(self, variables: Iterable[str]) -> bool:
        sizes = [len(self.codings[name].bits) for name in variables]
        return sum(sizes) <= TABLE_BITS and len(sizes) <= _TABLE_WIRES

    def _agreement(self, source: Source) -> list[str]:
        """That the models agree on a source: as one table, or else on what its table is a product of."""
        if self._is_small(source.variables):
            return [self._compared(show_query(source.query, TEXT))]
        if factors := self.comparison.small_factors(source):
            reason = "# In both, the table is a product of these, since no other earlier variable matters."
            return [reason, *[self._compared(show_query(factor.query, TEXT)) for factor in factors]]
        alike = self.comparison.alike_sinks(source)
        rest = {name for name in source.variables.difference(alike) if self.codings[name].bits}
        targets, conditions, _ = source.query
        core = Query(_among(targets, rest), _among(conditions, rest))
        is_whole = len(rest) + len(alike) == len(source.variables)
        lines = [] if is_whole else ["# A variable with one outcome needs no comparing."]
        if self._is_small(rest) or core.conditions or not self.comparison.is_linear:
            _require_table(len(self.comparison.bits_of(rest)))
            lines += [self._compared(show_query(core, TEXT))] if core.targets else []
        else:
            lines += self._agreement_by_parities([name for name in self.dag.order if name in rest])
        if alike:
            lines.append(
                "# Each other variable follows from the parents that it reads, in the same way in both."
            )
        for name in alike:
            parents = as_wires(self.dag.in_order(self.comparison.parents(name)), intervened=True)
            lines.append(self._compared(show_query(Query(as_wires([name]), parents), TEXT)))
        return lines

    def _agreement_by_parities(self, variables: Sequence[str]) -> list[str]:
        """For a joint distribution that is too large to tabulate, and uniform but for a few parities.

        The sum of the squares of its cells is as small as those parities allow only if it is uniform within
        each of their patterns (Parseval's identity). So the two together fix every cell.
        """
        shown = self.comparison.bits_of(variables)
        law = ParityLaw(self.comparison.models[0], shown, Budget(limits.MODEL_PAIR_WORK))
        _require_table(len(law.biased) + TABLE_BITS // 2)
        bit, zero, parities, twice = (
            quote(self.fresh(s)) for s in ("Parity", "even", "parities", "repeated")
        )
        self.declarations += [f"type {bit}", f"gen {zero} : () -> {bit}"]
        self.entries.append(f"{zero} = {{ () -> false }}")
        joint = f"{self.dag_name}[{show_variables(variables)}]()"
        draws = [[f"{letter}{place}" for place in range(len(variables))] for letter in "ab"]
        sums = []
        for parity in law.biased:
            total = f"{zero}()"
            for name, wire in zip(variables, draws[0], strict=True):
                if bits := [b for place, b in enumerate(shown) if parity >> place & 1 and b.variable == name]:
                    odd = map(_outcome, self._odd_outcomes(name, bits))
                    rows = "  ".join(f"false, {outcome} -> true  true, {outcome} -> false" for outcome in odd)
                    rows = f"{{ {rows}  false, _ -> false  true, _ -> true }}"
                    add = self._generator(f"add_{name}", f"{bit} * {quote(name)} -> {bit}", rows)
                    total = f"{add}({total}, {wire})"
            sums.append(total)
        tests = []
        for name, left, right in zip(variables, *draws, strict=True):
            rows = "  ".join(
                f"{outcome}, {outcome} -> [1]" for outcome in map(_outcome, self.codings[name].outcomes)
            )
            same = self._generator(
                f"same_{name}", f"{quote(name)} * {quote(name)} -> ()", f"{{ {rows}  _, _ -> [0] }}"
            )
            tests.append(f"{same}({left}, {right})")
        first, second = (f"  {', '.join(wires)} = {joint}" for wires in draws)
        self.declarations += [f"let {parities} = diagram () {{", first, f"  return {', '.join(sums)}", "}"]
        self.declarations += [f"let {twice} = diagram () {{", first, second, f"  {'; '.join(tests)}", "}"]
        spectrum = law.spectrum()
        row = [
            sum(bias * (-1) ** (code & place).bit_count() for place, bias in enumerate(spectrum.values()))
            / len(spectrum)
            for code in (int(f"{number:0{len(law.biased)}b}"[::-1], 2) for number in range(len(spectrum)))
        ]
        least = f"{sum(bias**2 for bias in spectrum.values())} / 2^{len(shown)}"
        return [
            f"# The joint table has 2^{len(shown)} cells. Its parities are the same in both models.",
            "# Two draws are equal as seldom as that allows, so it is uniform given the parities.",
            *[f"assert {parities} = [{', '.join(map(str, row))}] in {name}" for name in self.names],
            *[f"assert {twice} = {least} in {name}" for name in self.names],
        ]

    def _generator(self, stem: str, wires: str, rows: str) -> str:
        name = quote(self.fresh(stem))
        self.declarations.append(f"gen {name} : {wires}")
        self.entries.append(f"{name} = {rows}")
        return name


def _require_table(bits: int) -> None:
    limits.require(1 << bits, limits.EXACT_CELLS // 8, "cells in a table that compares two models")


def _among(items: Iterable[Item], variables: Container[str]) -> tuple[Item, ...]:
    return tuple(item for item in items if item.variable.name in variables)


def _outcome(outcome: str) -> str:
    return show_outcome(outcome, TEXT)


def _grouped(expression: str) -> str:
    return f"({expression})" if " " in expression else expression


def _sum(terms: Sequence[str]) -> str:
    """Modulo 2, where `!=` adds."""
    total = terms[0]
    for term in terms[1:]:
        total = f"{_grouped(total)} != {_grouped(term)}"
    return total

"""Variables that are made from columns of data, and the rows that `where` keeps.

An operation is worked out once for each distinct combination of its operands, in decimals, so that a
threshold means what it says. A name is a column, or else a variable made earlier, or else an outcome.
"""

from __future__ import annotations

import operator
from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from decimal import Context, Decimal, DecimalException, localcontext
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import numpy as np

from causaldiagrams.base import limits
from causaldiagrams.base.errors import InputError, placed
from causaldiagrams.base.numerals import ANSWERS, ORDERS, as_number
from causaldiagrams.base.trampoline import Recursive, trampoline
from causaldiagrams.data.sample import number_rows
from causaldiagrams.formats.tabular import cells
from causaldiagrams.formats.tabular.data_table import MISSING, CodedColumn, DataTable, Gaps
from causaldiagrams.models.outcomes import find_outcome
from causaldiagrams.numeric.weights import Array
from causaldiagrams.syntax import tree as s

Datum: TypeAlias = Decimal | bool | str | None  # None is missing

_ROUNDED = Context(prec=17)
_LEAVE_OUT = "leave out such rows with `where`"
_ARITHMETIC: dict[str, Callable[[Decimal, Decimal], Datum]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "^": operator.pow,
    **ORDERS,
}
_BY_SPELLING = "two of its fractions are equal, so name the outcome, as in `in {120/80}`"
_EQUALITIES = ("=", "==", "!=", "in")


class _Series(NamedTuple):
    """Row `i` has `data[codes[i]]`. `gaps` has the missing cells of the columns that it is made from."""

    data: Sequence[Datum]
    codes: Array
    gaps: Gaps = {}

    @property
    def spells_numbers(self) -> bool:
        """Whether it keeps numbers as text."""
        return any(isinstance(each, str) and as_number(each) is not None for each in self.data)

    def rows_with(self, datum: Datum) -> Array:
        return np.array([each is datum for each in self.data], bool)[self.codes]

    def causes_of_gaps(self) -> Gaps:
        missing = self.rows_with(None)
        return {column: rows & missing for column, rows in self.gaps.items()}


class ColumnExpressions:
    """A `Recipe` for reading data: the variables defined in a model's braces, and its `where`."""

    def __init__(self, definitions: Mapping[str, s.Term], where: s.Term | None) -> None:
        self._definitions, self._where = definitions, where
        self.made = list(definitions)
        terms = [*definitions.values(), *([where] if where else [])]
        uses = [use for term in terms for use in _names_in(term)]
        self.optional = list(dict.fromkeys(name for name, _ in uses))
        self.required = [name for name, is_value in uses if is_value and name not in definitions]

    def select(self, table: DataTable) -> Gaps:
        if self._where is None:
            return {}
        test = trampoline(_Evaluator(table, self._definitions).truth(self._where))
        if not test.rows_with(True).any():
            message = f"`where` leaves none of the {len(table.lines):,} rows"
            raise InputError(message, self._where.place)
        kept = ~test.rows_with(False)
        table.keep(kept)
        return {column: rows[kept] for column, rows in test.causes_of_gaps().items()}

    def column(self, table: DataTable, name: str, listed: Sequence[str] | None, numeric: bool) -> CodedColumn:
        term, evaluator = self._definitions[name], _Evaluator(table, self._definitions, name)
        if isinstance(term, s.Name) and (renamed := evaluator.column_for(term.text)):
            return table.coded(renamed, listed, numeric)
        series = trampoline(evaluator.number(term) if numeric else evaluator.series(term))
        present = [datum for datum in series.data if datum is not None]
        fixed = _fixed_outcomes(term, present)
        labels = fixed or tuple(dict.fromkeys(map(_as_outcome, sorted(present, key=_numbers_first))))
        seen = set(map(_as_outcome, present))
        with placed(term.place):
            limits.require(len(labels), limits.OUTCOMES, f"outcomes of `{name}`")
            position = {
                label: at if listed is None else find_outcome(name, listed, label)
                for at, label in enumerate(labels)
                if listed is None or label in seen
            }
        codes = np.array(
            [MISSING if each is None else position[_as_outcome(each)] for each in series.data], np.int32
        )
        outcomes = labels if listed is None else tuple(listed)
        is_fixed = bool(fixed) or listed is not None
        return CodedColumn(outcomes, codes[series.codes], is_fixed, series.causes_of_gaps())


def _fixed_outcomes(term: s.Term, present: Sequence[Datum]) -> tuple[str, ...]:
    """Bands and truth values have all their outcomes, even one that no row has. Other terms give none."""
    if isinstance(term, s.Operation) and term.operator == "cut":
        return tuple(map(str, range(len(term.operands))))
    return cells.TRUTH_VALUES if all(isinstance(datum, bool) for datum in present) else ()


def _numbers_first(datum: Datum) -> tuple[int, Decimal | str]:
    return (0, datum) if isinstance(datum, Decimal) else (1, str(datum))


def _names_in(term: s.Term) -> Iterator[tuple[str, bool]]:
    """Each name, and whether it stands where an outcome could not."""
    pending = [(term, True)]
    for part, is_value in pending:
        if isinstance(part, s.Name):
            yield part.text, is_value and part.text not in cells.TRUTH_VALUES
        elif isinstance(part, s.Operation):
            first, *others = part.operands
            pending.append((first, True))
            takes_outcomes = part.operator in (*_EQUALITIES, "if")
            pending += [(other, not takes_outcomes) for other in others if part.operator != "in"]


def _as_outcome(datum: Datum) -> str:
    if isinstance(datum, bool):
        return cells.TRUTH_VALUES[datum]
    return cells.plain(datum) if isinstance(datum, Decimal) else str(datum)


def _as_datum(outcome: str) -> Datum:
    if (number := as_number(outcome)) is not None:
        return cells.as_decimal(number)
    return outcome == "true" if outcome in cells.TRUTH_VALUES else outcome


class _Evaluator:
    """Expressions over the rows of a table. `defining` is the variable that is being made, if any."""

    def __init__(
        self, table: DataTable, definitions: Mapping[str, s.Term], defining: str | None = None
    ) -> None:
        self.table, self.definitions = table, definitions
        self.rank = {name: position for position, name in enumerate(definitions)}
        self.visible = len(definitions) if defining is None else self.rank[defining]  # how many are earlier
        self.known: dict[str, _Series] = {}

    def column_for(self, name: str) -> str | None:
        return None if self._is_made(name) else self.table.column_for(name)

    def series(self, term: s.Term) -> Recursive[_Series]:
        if isinstance(term, s.Number):
            with placed(term.place):
                return self._constant(cells.as_decimal(term.value))
        if isinstance(term, s.Name):
            return (yield from self._named(term))
        if isinstance(term, s.Application):
            raise InputError(f"`{term.name.text}` cannot be used on columns of data", term.place)
        assert isinstance(term, s.Operation)
        word = term.operator
        if word in _EQUALITIES:
            return (yield from self._equality(term))
        if word == "if":
            return (yield from self._choice(term))
        if word in ("and", "or", "not"):
            return (yield from self._connective(term))
        if word not in ("cut", "log", *_ARITHMETIC):
            raise InputError(f"`{word}` cannot be used on columns of data", term.place)
        operands: list[_Series] = []
        for operand in term.operands:
            operands.append((yield self.number(operand)))
        if word == "cut":
            return self._cut(term, operands)
        if word == "log":
            return self._logarithm(term, operands)
        return self._arithmetic(term, *operands)

    def number(self, term: s.Term) -> Recursive[_Series]:
        """With 0 and 1 for truth values."""
        if isinstance(term, s.Name) and (column := self.column_for(term.text)):
            return self._of_column(column, self.table.quantities(column))
        series: _Series = yield self.series(term)
        for datum in series.data:
            if isinstance(datum, str):
                raise InputError(f"expected a number, but this can be `{datum}`", term.place)
        return series._replace(data=[None if datum is None else Decimal(datum) for datum in series.data])

    def truth(self, term: s.Term) -> Recursive[_Series]:
        series: _Series = yield self.series(term)
        data = [ANSWERS.get(each.casefold(), each) if isinstance(each, str) else each for each in series.data]
        for datum in data:
            if datum not in (None, 0, 1):
                hint = "compare it with something, as in `age >= 25` or `sex == female`"
                raise InputError(f"expected true or false, but this can be `{datum}`", term.place, hint)
        return series._replace(data=[None if datum is None else bool(datum) for datum in data])

    def _is_made(self, name: str) -> bool:
        return self.rank.get(name, self.visible) < self.visible and name not in self.table.headers

    def _is_outcome(self, term: s.Term) -> bool:
        return isinstance(term, s.Name) and not (self._is_made(term.text) or self.column_for(term.text))

    def _named(self, name: s.Name) -> Recursive[_Series]:
        if self._is_made(name.text):
            if name.text not in self.known:
                outer, self.visible = self.visible, self.rank[name.text]
                self.known[name.text] = yield self.series(self.definitions[name.text])
                self.visible = outer
            return self.known[name.text]
        if column := self.column_for(name.text):
            return self._as_written(column)
        if name.text in cells.TRUTH_VALUES:
            return self._constant(_as_datum(name.text))
        raise InputError(
            f"there is no column `{name.text}`, and no such variable is made earlier", name.place
        )

    def _as_written(self, column: str) -> _Series:
        """Numbers, unless the column has words, or fractions such as `120/80` and `90/60` to keep apart."""
        is_text = cells.has_equal_fractions(self.table.columns[column].cells)
        if not is_text:
            with suppress(InputError):
                return self._of_column(column, self.table.quantities(column, words={}))
        labels, codes, _, gaps = self.table.coded(column, None)
        data = labels if is_text else map(_as_datum, labels)
        return _Series([*data, None], np.where(codes == MISSING, len(labels), codes), gaps)

    def _of_column(self, column: str, data: Sequence[Datum]) -> _Series:
        series = _Series(data, self.table.columns[column].codes)
        return series._replace(gaps={column: series.rows_with(None)})

    def _constant(self, datum: Datum) -> _Series:
        return _Series([datum], np.zeros(len(self.table.lines), np.int32))

    def _equality(self, term: s.Operation) -> Recursive[_Series]:
        first, *others = term.operands
        left: _Series = yield self.series(first)
        is_wanted = term.operator != "!="
        if term.operator == "in" or self._is_outcome(others[0]):
            members = {self._outcome(first, left, other) for other in others if isinstance(other, s.Name)}
            return left._replace(data=[None if x is None else (x in members) == is_wanted for x in left.data])
        if isinstance(name := others[0], s.Name) and name.text in left.data:
            hint = f"for the outcome, write `in {{{name.text}}}`"
            raise InputError(f"`{name.text}` is both a column and an outcome here", name.place, hint)
        right: _Series = yield self.series(others[0])
        kinds = [{isinstance(x, str) for x in side.data if x is not None} for side in (left, right)]
        if all(kinds) and kinds[0].isdisjoint(kinds[1]):
            raise InputError(
                "this compares words with numbers", term.place, _BY_SPELLING if left.spells_numbers else None
            )
        return self._combined(lambda x, y: None if None in (x, y) else (x == y) == is_wanted, [left, right])

    def _outcome(self, term: s.Term, series: _Series, outcome: s.Name) -> Datum:
        """A word must be one that the series has, or a misspelling would go unseen."""
        datum = _as_datum(outcome.text)
        if not isinstance(datum, str) and not series.spells_numbers:
            return datum
        seen = {_as_outcome(each): each for each in series.data if each is not None}
        with placed(outcome.place):
            at = find_outcome(term.text if isinstance(term, s.Name) else "this", list(seen), outcome.text)
        return list(seen.values())[at]

    def _choice(self, term: s.Operation) -> Recursive[_Series]:
        operands: list[_Series] = [(yield self.truth(term.operands[0]))]
        for branch in term.operands[1:]:
            if isinstance(branch, s.Name) and self._is_outcome(branch):
                operands.append(self._constant(_as_datum(branch.text)))
            else:
                operands.append((yield self.series(branch)))
        if len({isinstance(x, str) for each in operands[1:] for x in each.data if x is not None}) > 1:
            hint = "a name that is no column is taken for a word"
            raise InputError("this gives words in some rows and numbers in others", term.place, hint)
        return self._combined(lambda test, yes, no: None if test is None else yes if test else no, operands)

    def _connective(self, term: s.Operation) -> Recursive[_Series]:
        """A missing operand matters only where the others do not settle the result."""
        operands: list[_Series] = []
        for operand in term.operands:
            operands.append((yield self.truth(operand)))
        if term.operator == "not":
            return self._combined(lambda x: None if x is None else not x, operands)
        decisive = term.operator == "or"  # the value of one operand that settles the result

        def connective(*values: Datum) -> Datum:
            if decisive in values:
                return decisive
            return None if None in values else not decisive

        return self._combined(connective, operands)

    def _cut(self, term: s.Operation, operands: Sequence[_Series]) -> _Series:
        series, *others = operands
        points = [each.data[0] for each in others if not each.gaps and isinstance(each.data[0], Decimal)]
        if not points or len(points) < len(others) or any(low >= high for low, high in pairwise(points)):
            hint = "for example `cut(weight, 60, 80)`"
            raise InputError("`cut` takes a column, and then numbers that increase", term.place, hint)
        bands = [Decimal(bisect_right(points, x)) if isinstance(x, Decimal) else None for x in series.data]
        return series._replace(data=bands)

    def _logarithm(self, term: s.Operation, operands: Sequence[_Series]) -> _Series:
        if len(operands) > 1:
            raise InputError("`log` takes one column, and gives its natural logarithm", term.place)
        data = operands[0].data
        if (least := min((x for x in data if isinstance(x, Decimal)), default=1)) <= 0:
            raise InputError(f"a row needs log({least}), which has no value", term.place, _LEAVE_OUT)
        return operands[0]._replace(data=[_ROUNDED.ln(x) if isinstance(x, Decimal) else None for x in data])

    def _arithmetic(self, term: s.Operation, left: _Series, right: _Series) -> _Series:
        def operation(x: Decimal | None, y: Decimal | None) -> Datum:
            if x is None or y is None:
                return None
            try:
                result = _ARITHMETIC[term.operator](x, y)
            except DecimalException:
                result = Decimal("NaN")
            if isinstance(result, Decimal) and not result.is_finite():
                raise InputError(
                    f"a row needs {x} {term.operator} {y}, which has no value", term.place, _LEAVE_OUT
                )
            return result

        with localcontext(cells.DECIMALS):
            return self._combined(operation, [left, right])

    def _combined(self, function: Callable[..., Datum], operands: Sequence[_Series]) -> _Series:
        rows = len(self.table.lines)
        codes, count = number_rows([(each.codes, len(each.data)) for each in operands], rows)
        examples = np.zeros(count, np.intp)
        examples[codes] = np.arange(rows)
        arguments = ([each.data[code] for code in each.codes[examples].tolist()] for each in operands)
        gaps = {column: missing for each in operands for column, missing in each.gaps.items()}
        return _Series(list(map(function, *arguments)), codes, gaps)

import csv
from fractions import Fraction
from xml.etree import ElementTree

import numpy as np
import pytest
import sympy

import causaldiagrams as cd
from causaldiagrams.base.errors import InputError
from causaldiagrams.models.table import Table
from causaldiagrams.models.value import Axis
from causaldiagrams.numeric.scalars import parameter
from tests.models.enumeration import weights_of

X, Y = Axis("X", ("a", "b")), Axis("Y", ("no", "yes"))


def table(rows=((0.25, 0.75), (None, None)), exact=False, inputs=(X,), outputs=(Y,)):
    return Table(inputs, outputs, weights_of(rows), exact)


def test_an_undefined_cell_is_never_a_number():
    assert str(table()) == "X  Y = no     Y = yes\na  0.25       0.75\nb  undefined  undefined"
    assert table().as_json()["rows"] == [[0.25, 0.75], [None, None]]
    assert table(exact=True).as_json()["rows"] == [["1/4", "3/4"], [None, None]]
    assert table(exact=True).array.tolist() == [[sympy.Rational(1, 4), sympy.Rational(3, 4)], [None, None]]
    assert np.array_equal(np.isnan(table().array), table().undefined) and table().undefined[1].all()
    assert table().as_csv().splitlines()[-1] == "b,yes,undefined"
    assert r"b & undefined & undefined \\" in table().as_latex()


def test_what_is_nearly_certain_does_not_print_as_one():
    assert str(Table.of_scalar(1 - 1e-9)) == "0.999999999"
    assert str(Table.of_scalar(1 - 1e-16)) == "1"


def test_an_array_is_the_callers_to_change():
    value = table([[1, 2], [3, 4]])
    value.array[0, 0] = 9
    assert value.array[0, 0] == 1


def test_cells_are_found_by_outcome():
    assert table()["a", "YES"] == 0.75 and table()["b", "no"] is None
    with pytest.raises(InputError, match="takes 2 outcomes"):
        table()["a"]


def test_a_long_table_is_cut_short_for_people_only():
    long = table([range(2500)] * 2, outputs=(Axis("N", tuple(map(str, range(2500)))),))
    assert str(long).splitlines()[-2:] == [
        "a  1999  1999",
        "... and 3,000 more lines, which JSON and CSV give",
    ]
    assert long.as_csv().splitlines()[-1] == "b,2499,2499.0"


def test_a_frame_has_the_labels():
    frame = table([[1, 2], [3, 4], [5, 6], [7, 8]], inputs=(X, Axis("Z", ("0", "1")))).to_pandas()
    assert frame.loc[("b", 0), "yes"] == 6 and frame.columns.name == "Y"


def test_labels_stay_text():
    odd = table([[1, -2]], inputs=(), outputs=(Axis("@<b>", ("=1+1", "-3")),))
    assert list(csv.reader(odd.as_csv().splitlines())) == [
        ["'@<b>", "value"],
        ["'=1+1", "1.0"],
        ["-3", "-2.0"],
    ]
    assert ElementTree.fromstring(odd._repr_html_()).findtext("thead/tr/th") == "@<b>"
    assert r"@\textless{}b\textgreater{} & value" in odd.as_latex()


def test_the_first_difference_is_named():
    left, right = table([[1, 2], [3, Fraction(1, 3)]], True), table([[1, 2], [3, 0.3]], True)
    message = "on X = b, the weight of Y = yes is 1/3 (about 0.333333) on the left and 0.3 on the right"
    assert left.difference(right) == (message, False, (Fraction(1, 3), Fraction(3, 10)))
    assert left.difference(right, Fraction(1, 30)) is None and left.difference(right, Fraction(1, 31))


def test_undefined_cells_leave_a_comparison_open_unless_another_differs():
    assert table().difference(table()).undefined
    assert not table().difference(table([[0.5, 0.5], [1, 0]])).undefined


def test_tables_are_compared_by_label():
    turned = table([[4, 3], [2, 1]], inputs=(Axis("X", ("b", "a")),), outputs=(Axis("Y", ("yes", "no")),))
    assert table([[1, 2], [3, 4]]).difference(turned) is None
    assert "has the outcomes" in table().difference(table(outputs=(X,))).message


def test_arithmetic():
    half, unknown, p = Table.of_scalar(Fraction(1, 2)), Table.of_scalar(None), parameter("p")
    assert ((1 - half) * 3 / 4 + -half).scalar == Fraction(-1, 8) and (half**-2).scalar == 4
    assert (half + 0.25).scalar == 0.75 and not (half + 0.25).exact
    assert (Table.of_scalar(0.5) * p).only_cell == p / 2
    assert (half / 0).scalar is None and (unknown + 1).scalar is None and (unknown * 0).scalar == 0
    with pytest.raises(InputError, match="`X -> Y`"):
        table() + 1


def test_a_cell_with_parameters_reaches_users_as_sympys():
    theory = cd.loads("dag G { X }\nmodel M of G { param p  [X] = flip(p / 2) }")
    table, p = theory.eval("P(X)"), sympy.Symbol("p")
    assert theory.eval("P(X = true)").scalar == table[True] == table.rows[0][1] == p / 2
    assert table[False].subs(p, 1) == sympy.Rational(1, 2)

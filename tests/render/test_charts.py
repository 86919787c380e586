from fractions import Fraction
from math import prod
from random import Random
from types import SimpleNamespace

import numpy as np
import pytest

import causaldiagrams as cd
from causaldiagrams.base.errors import InputError, LimitError
from causaldiagrams.models.value import Axis
from causaldiagrams.render.charts import draw_intervals, draw_marginals, draw_normals, draw_table
from causaldiagrams.render.scene import Colour, Ellipse, Path, Text
from tests.render.geometry import bounds, overlap, points_of, text_corners

THEORY = cd.loads("""
    dag G { A -> B }
    model M of G { A : {a, b, c}   B : {yes, no}
        [A] = [0.25, 0.75, 0]   [B | A] = [[0.1, 0.9], [0.6, 0.4], [1, 0]] }
    model Open of G { A, B : 2   param p   [A] = [p, 1 - p]   [B | A] = [[1, 0], [0, 1]] }
""")


def table(rows, inputs=(), outputs=()):
    return SimpleNamespace(inputs=inputs, outputs=outputs, rows=rows)


def texts(figure):
    found = [mark for mark in figure.scene.marks if isinstance(mark, Text)]
    frames = [bounds(text_corners(text)) for text in found]
    assert not any(overlap(one, other) for at, one in enumerate(frames) for other in frames[:at])
    return {text.line: text.at for text in found}


def filled(figure):
    return [mark for mark in figure.scene.marks if isinstance(mark, Path) and mark.style.fill is Colour.BAR]


@pytest.mark.parametrize("exact", [False, True])
def test_bars_are_as_long_as_their_numbers(exact):
    figure = draw_table(THEORY.eval("P(A)", "M", exact=exact))
    lengths = [right - left for left, _, right, _ in (bounds(points_of(bar)) for bar in filled(figure))]
    assert [length / sum(lengths) for length in lengths] == pytest.approx([0.25, 0.75, 0])
    assert texts(figure)["b"].imag == texts(figure)["0.75"].imag


def test_a_heat_map_puts_each_number_under_its_output_and_beside_its_input():
    at = texts(draw_table(THEORY.eval("P(B | A)", "M"), "A title"))
    assert (at["0.9"].real, at["0.9"].imag) == pytest.approx((at["no"].real, at["a"].imag))
    assert (at["0.6"].real, at["0.6"].imag) == pytest.approx((at["yes"].real, at["b"].imag))
    assert at["undefined"].imag == at["c"].imag


def test_an_undefined_number_has_no_bar_and_a_negative_one_points_back():
    figure = draw_table(table([[None], [-2.0], [Fraction(4)]], inputs=[("X", "abc")]))
    negative, positive = (bounds(points_of(bar)) for bar in filled(figure))
    assert negative[2] == positive[0]
    assert {"undefined", "−2", "4"} <= set(texts(figure))


def test_a_number_near_one_is_not_shown_as_one():
    assert "0.9999" in texts(draw_table(table([[0.9999]])))


def test_marginals_and_normals_are_named():
    assert {"A", "B", "0.475"} <= set(texts(draw_marginals(THEORY.model("M").marginals())))
    assert {"X: mean 1, sd 2", "−3", "5", "Y: mean 7, sd 0"} <= set(
        texts(draw_normals({"X": (1, 2), "Y": (7, 0)}))
    )


def test_what_cannot_be_plotted_is_refused():
    with pytest.raises(InputError, match="parameters"):
        draw_table(THEORY.eval("P(A)", "Open")).svg()
    with pytest.raises(LimitError, match="cells"):
        draw_table(table(None, outputs=[("X", "01")] * 20))
    with pytest.raises(InputError, match="`.dot`"):
        draw_table(table([[1]])).to_bytes(".dot")


def axis(name, outcomes):
    return name, [str(outcome) for outcome in outcomes]


def reading(at, first, second, part):
    """From a coordinate to the number that it stands for, by two ticks of an axis."""
    start, end = (getattr(at[tick], part) for tick in (first, second))
    return lambda where: float(first) + (where - start) / (end - start) * (float(second) - float(first))


def test_a_bar_of_a_histogram_is_the_total_of_the_outcomes_under_it():
    values = [value / 100 for value in Random(0).sample(range(10_000, 20_000), 1500)]
    weights = [value / sum(values) for value in values]
    figure = draw_table(table([weights], outputs=[axis("Y", values)]))
    at = texts(figure)
    across, up = reading(at, "100", "200", "real"), reading(at, "0", "0.04", "imag")
    assert len(filled(figure)) == 20
    for left, top, right, _ in (bounds(points_of(bar)) for bar in filled(figure)):
        low, high = round(across(left), 6), round(across(right), 6)
        total = sum(weight for value, weight in zip(values, weights, strict=True) if low <= value < high)
        assert up(top) == pytest.approx(total)


def test_evenly_spaced_outcomes_give_no_false_peaks():
    figure = draw_table(table([[0.01] * 100], outputs=[axis("Y", range(0, 300, 3))]))
    assert len({round(bounds(points_of(bar))[1], 6) for bar in filled(figure)}) == 1


def test_cells_for_many_inputs_are_points_and_are_not_added():
    ages = range(20, 81)
    figure = draw_table(table([[age / 100 if age != 50 else None] for age in ages], [axis("Age", ages)]))
    at = texts(figure)
    across, up = reading(at, "20", "80", "real"), reading(at, "0", "0.4", "imag")
    centres = [mark.centre for mark in figure.scene.marks if isinstance(mark, Ellipse)]
    drawn = {round(across(centre.real)): up(centre.imag) for centre in centres}
    assert drawn == pytest.approx({age: age / 100 for age in ages if age != 50})
    assert "1 undefined" in at


def test_each_panel_has_its_own_cells():
    rows = [[float((y, z) == (0, "b")) for y in range(50) for z in "ab"], [None] * 100]
    figure = draw_table(table(rows, [axis("X", "uv")], [axis("Y", range(50)), axis("Z", "ab")]))
    at, (bar,) = texts(figure), filled(figure)
    left, top, *_ = bounds(points_of(bar))
    captions = [line for line in at if "=" in line]
    assert min(captions, key=lambda line: abs(at[line] - complex(left + 100, top))) == "X = u, Z = b"
    assert "total in each bin, undefined" in at


def test_of_many_text_outcomes_the_largest_are_named_and_the_rest_added():
    weights = [0.001] * 499 + [0.501]
    at = texts(draw_table(table([weights], outputs=[axis("Town", [f"t{n}" for n in range(500)])])))
    assert (at["t499"].imag, at["(481 others)"].imag) == (at["0.501"].imag, at["0.481"].imag)


def test_a_chart_of_any_shape_is_readable_or_refused():
    rng, drawn = Random(1), 0
    for _ in range(25):
        sizes = [rng.choice([1, 2, 5, 33, 120]) for _ in range(rng.randint(1, 2))] + [rng.choice([1, 3])]
        prefixes = rng.choices(["", "", "-", "a long outcome "], k=len(sizes))
        axes = [
            axis(name, [f"{prefix}{n}" for n in range(size)])
            for name, prefix, size in zip("ABC", prefixes, sizes, strict=False)
        ]
        split = rng.randrange(len(axes))
        rows = [[rng.random() for _ in range(prod(sizes[split:]))] for _ in range(prod(sizes[:split]))]
        try:
            size = draw_table(table(rows, axes[:split], axes[split:])).scene.size
        except LimitError as error:
            assert len(rows) > 100 and "could not be read" in error.message
        else:
            drawn += 1
            assert size.real < 1300 and size.imag < 1700
    assert drawn >= 20


def test_too_many_marginals_are_refused():
    with pytest.raises(LimitError, match="too large to read"):
        draw_marginals({n: table([[0.1] * 10], outputs=[axis(f"V{n}", range(10))]) for n in range(300)}).svg()


def test_an_interval_is_drawn_against_its_axis():
    import pandas as pd

    from causaldiagrams.views.pictures import chart

    frame = pd.DataFrame({"X": [0, 1] * 20, "Y": [(7 * row % 11) - 3 for row in range(40)]})
    value = cd.Dag("G", {"X": [], "Y": ["X"]}).fit(frame).query("Y", do="X", mean=True, interval=0.9)
    figure = chart(value)
    labels = [mark for mark in figure.scene.marks if isinstance(mark, Text)]
    bottom = max(label.at.imag for label in labels)
    ticks = {label.line: label.at.real for label in labels if label.at.imag == bottom}
    spans = [
        bounds(points_of(mark))
        for mark in figure.scene.marks
        if isinstance(mark, Path) and mark.style.stroke is Colour.MADE
    ]
    ends = [end for left, _, right, _ in spans if right > left for end in (left, right)]
    read = [2 * (end - ticks["0"]) / (ticks["2"] - ticks["0"]) for end in ends]
    assert read == pytest.approx([value.low[0], value.high[0], value.low[1], value.high[1]])
    assert "90% interval" in texts(figure)


def test_many_intervals_stand_along_a_numeric_axis():
    doses = np.arange(50.0)
    estimates = np.column_stack([doses, doses - 1, doses + 1])
    estimates[7, 1:] = np.nan
    figure = draw_intervals([([Axis("Dose", tuple(map(str, range(50))))], estimates)], "95% interval")
    dots = [mark.centre for mark in figure.scene.marks if isinstance(mark, Ellipse)]
    lines = [
        mark for mark in figure.scene.marks if isinstance(mark, Path) and mark.style.stroke is Colour.BAR
    ]
    assert [sum(points_of(line)) / 2 for line in lines] == pytest.approx(dots[:7] + dots[8:])
    assert len(dots) == 50 and "Dose" in texts(figure)

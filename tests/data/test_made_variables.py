"""Variables made from columns, `where` and bounded events, against pandas."""

import numpy as np
import pandas as pd
import pytest

import causaldiagrams as cd

RANDOM = np.random.default_rng(5)
PEOPLE = pd.DataFrame(
    {
        "age": RANDOM.integers(18, 80, 200),
        "dose (mg)": RANDOM.integers(0, 8, 200) / 10,
        "sex": RANDOM.choice(["female", "male"], 200),
        "before": RANDOM.normal(70, 12, 200).round(1),
        "after": RANDOM.normal(72, 12, 200).round(1),
    }
)
DOSE = PEOPLE["dose (mg)"]


@pytest.fixture(params=["file", "frame"])
def source(request, tmp_path):
    PEOPLE.to_csv(tmp_path / "people.csv", index=False)
    return tmp_path / "people.csv" if request.param == "file" else PEOPLE


def shares(model, name):
    return model.query(name).to_pandas().iloc[0].to_dict()


@pytest.mark.parametrize(
    "expression, expected",
    [
        ("age > 50", (PEOPLE.age > 50).map({False: "false", True: "true"})),
        ("cut(age, 30, 50)", pd.cut(PEOPLE.age, [0, 30, 50, 200], right=False, labels=False)),
        ("`dose (mg)`", DOSE),
        ("after - before", (PEOPLE.after - PEOPLE.before).round(1)),
        ("-age^2 / 4", -(PEOPLE.age**2) / 4),
        ("if `dose (mg)` + 0.2 <= 0.3 then low else high", (DOSE < 0.15).map({True: "low", False: "high"})),
        (
            "(sex == male and not age in {20, 21}) + 0",
            ((PEOPLE.sex == "male") & ~PEOPLE.age.isin([20, 21])) + 0,
        ),
        ("if age < 40 then sex else other", PEOPLE.sex.where(PEOPLE.age < 40, "other")),
    ],
)
def test_a_made_variable_is_what_pandas_makes(source, expression, expected):
    model = cd.Dag("G", {"V": []}).fit(source, variables={"V": expression})
    assert shares(model, "V") == pytest.approx(expected.value_counts(normalize=True).to_dict())


@pytest.mark.parametrize(
    "where, rows",
    [
        ("age >= 40", PEOPLE.age >= 40),
        (
            "sex = female and (age < 30 or after > before)",
            PEOPLE.eval("sex == 'female' & (age < 30 | after > before)"),
        ),
        ("not sex in {male} or `dose (mg)` != 0.3", (PEOPLE.sex != "male") | (DOSE != 0.3)),
        ("2 * age - 1 > before / 2", 2 * PEOPLE.age - 1 > PEOPLE.before / 2),
        ("gain > -2", (PEOPLE.after - PEOPLE.before).round(1) > -2),
    ],
)
def test_where_keeps_the_rows_that_pandas_does(source, where, rows):
    made = {"age": "cut(age, 50)"} | ({"gain": "after - before"} if "gain" in where else {})
    model = cd.Dag("G", {"age": [], "after": []}).fit(source, where=where, variables=made)
    assert model.notes == [f"{rows.sum()} observations used"]
    assert float(model.query("after", mean=True)) == pytest.approx(PEOPLE.after[rows].mean())
    assert float(model.query("age", mean=True)) == pytest.approx((PEOPLE.age[rows] >= 50).mean())


@pytest.mark.parametrize("sign", ["<", "<=", ">", ">="])
@pytest.mark.parametrize("fitted", [False, True])
def test_bounded_events_are_frequencies(sign, fitted):
    theory = cd.loads("dag G { sex -> age }")
    model, rows = theory.fit(PEOPLE, fitted=fitted), PEOPLE.eval(f"age {sign} 50")
    assert float(theory.eval(f"P(age {sign} 50)", model)) == pytest.approx(rows.mean())
    assert float(theory.eval(f"P(sex = male | age {sign} 50)", model)) == pytest.approx(
        (PEOPLE.sex[rows] == "male").mean()
    )
    between = PEOPLE.age[rows & (PEOPLE.age > 25.5) & (PEOPLE.age <= 70)]
    assert float(theory.eval(f"E(age | age {sign} 50, age > 25.5, age ≤ 70)", model)) == pytest.approx(
        between.mean()
    )


DIE = """dag G { D -> C }
model M of G { D : {-1, 0, 2, 5}  C : {h, t}  [D] = [0.1, 0.2, 0.3, 0.4]  [C | D] = { _ -> h } }
"""


def test_bounded_events_in_a_typed_model():
    claims = "assert P(D > -1, D <= 2) = 1/2\nassert P(D > 9) = 0\nassert E(D | D < 1/2) = -1/3"
    assert cd.loads(DIE + claims).check().ok
    assert r"D \geq 2" in cd.loads(DIE).identify("P(D >= 2 | do(C))").formula.latex()


@pytest.mark.parametrize(
    "query, message",
    [
        ("P(C > 1)", "`C` has the outcome `h`"),
        ("P(D > h)", "`h` is not one"),
        ("P(C | do(D > 2))", "one outcome"),
    ],
)
def test_a_bound_needs_numbers(query, message):
    with pytest.raises(cd.InputError, match=message):
        cd.loads(DIE).eval(query)


MESSY = "age,kg,sex\n20,NA,f\n30,60,f\n40,80.5,m\n,70,m\n15,heavy,f\n"


def checked(options, tmp_path):
    (tmp_path / "d.csv").write_text(MESSY)
    return cd.loads(
        f'dag G {{ V }}\nmodel M of G from "d.csv" {options}', tmp_path / "t.ctheory", False
    ).check()


def test_rows_that_are_left_out_need_not_be_clean(tmp_path):
    (note,) = checked("where age > 25 missing drop { V = kg > 70 }", tmp_path).outputs
    assert note.value == "2 observations used; 1 row with a missing cell dropped: 1 in `age`"
    assert checked("where sex = f and age > 25 { V = kg > 70 }", tmp_path).ok


@pytest.mark.parametrize(
    "options, message, file, line",
    [
        ("{ V = kg > 70 }", "in the column `kg`, `heavy` is not a number", "d.csv", 6),
        ("{ V = age > 25 }", "the cell for `age` is blank", "d.csv", 5),
        ("where age > 25 { V = sex }", "the cell for `age` is blank", "d.csv", 5),
        ("{ V = agee > 25 }", "there is no column `agee`", "d.csv", 1),
        ("where age > 99 { V = sex }", "`where` leaves none of the 5 rows", "t.ctheory", 2),
        ("where sex = x { V = sex }", "`x` is not an outcome of `sex`", "t.ctheory", 2),
        ("where age { V = sex }", "expected true or false", "t.ctheory", 2),
        ("where sex = age { V = sex }", "compares words with numbers", "t.ctheory", 2),
        ("{ V = cut(age, 30, 20) }", "numbers that increase", "t.ctheory", 2),
        ("{ V = 1 / (age - 20) }", "1 / 0, which has no value", "t.ctheory", 2),
        ("{ V = log(age - 15) }", "log(0), which has no value", "t.ctheory", 2),
        ("{ V = flip(0.5) }", "`flip` cannot be used", "t.ctheory", 2),
        ("{ V = V + 1 }", "there is no column `V`", "t.ctheory", 2),
        ("{ U = age }", "`U` is not a variable of `G`", "t.ctheory", 2),
        ("{ V = age  V = kg }", "twice", "t.ctheory", 2),
    ],
)
def test_bad_input_has_its_place_and_cause(options, message, file, line, tmp_path):
    (error,) = checked(options, tmp_path).errors
    assert message in error.message and (error.place.file, error.place.line) == (str(tmp_path / file), line)


def test_the_new_words_are_still_names():
    text = """dag G { where -> cut -> interval }
        model M of G { [where] = flip(0.5)  [cut | where] = where  [interval | cut] = cut }
        gen where : cut -> cut  gen weight : cut -> cut  gen interval : cut -> cut
        model N { where = cut  weight = cut  interval = cut }
        eval interval in N"""
    assert cd.loads(text).check().ok


def test_a_fraction_is_the_same_number_everywhere(tmp_path):
    (tmp_path / "d.csv").write_text("X,n\n2/3,1\n-1/6,1/2\n0.25,1\n1/10,3/2\n")
    theory, path = cd.loads(""), tmp_path / "d.csv"
    plain = theory.fit(path, weight="n")
    assert plain.outcomes["X"] == ("-1/6", "1/10", "0.25", "2/3")
    assert float(plain.query("X", mean=True)) == pytest.approx(59 / 240)
    assert float(theory.fit(path, weight="n", gauss=True).query("X", mean=True)) == pytest.approx(59 / 240)
    assert theory.fit(path, weight="n", where="X >= 2/3 or X < 0").outcomes["X"] == ("-1/6", "2/3")
    assert shares(theory.fit(path, weight="n", variables={"B": "cut(X, 0.2)"}), "B") == {0: 0.5, 1: 0.5}
    listed = theory.fit(path, weight="n", outcomes={"X": ["0.1", "1/4", "4/6", "-1/6"]})
    assert listed.query("X").rows == [[0.375, 0.25, 0.25, 0.125]]


def test_fractions_may_be_codes_so_they_keep_their_spelling(tmp_path):
    (tmp_path / "d.csv").write_text("X\n120/80\n90/60\n")
    assert cd.loads("").fit(tmp_path / "d.csv").outcomes["X"] == ("120/80", "90/60")
    (tmp_path / "d.csv").write_text("X\n0.5\n1/2\n")
    with pytest.raises(cd.InputError, match="`1/2` and `0.5` may be one outcome or two"):
        cd.loads("").fit(tmp_path / "d.csv")

import random
import zipfile
from collections import Counter
from fractions import Fraction

import pandas as pd
import pytest

from causaldiagrams.base.errors import InputError
from causaldiagrams.formats.tabular.observations import read_data
from tests.support import seeds

CLEAN = "T,Dose,n\nyes,1.5,30\nno,10,0.25\nyes,2,1200\n"
COUNTS = {("yes", "1.5"): 30, ("no", "10"): Fraction(1, 4), ("yes", "2"): 1200}
SPELLINGS = {
    "clean": CLEAN,
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "thousands": "T;Dose;n\nyes;1,5;30\nno;10;0,25\nyes;2;1.200\n",
    "quoted thousands": CLEAN.replace("1200", '"1,200"'),
    "padding": CLEAN.replace(",", "\xa0 , "),
    "R": '"","T","Dose","n"\n"1","yes",1.5,30\n"2","no",10,0.25\n"3","yes",2,1200\n',
    "R without a corner": '"T","Dose","n"\n"1","yes",1.5,30\n"2","no",10,0.25\n"3","yes",2,1200\n',
    "pandas": ",T,Dose,n\n0,yes,1.5,30.0\n1,no,10.0,0.25\n2,yes,2.0,1.2e3\n",
    "an identifier": "ID,T,Dose,n\n7,yes,1.5,30\n8,no,10,1/4\n9,yes,2,1200\n",
    "title": "Trial of T, 2024\n\n" + CLEAN,
    "padded title": "Trial,,\n,,\n" + CLEAN + ",,\n,,\n",
    "note for Excel": "sep=;\n" + CLEAN.replace(",", ";"),
    "empty rows": CLEAN.replace("\n", "\n  \n\n"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "terminal colours": CLEAN.replace("yes,2", "\x1b[32myes\x1b[0m,2"),
    "letter case": CLEAN.replace("yes,2", "YES,2").replace(",n", ",N"),
}


@pytest.fixture
def read(tmp_path):
    def read(text, columns=None, **options):
        (tmp_path / "data.csv").write_bytes(text.encode())
        return read_data(tmp_path / "data.csv", columns, **options)

    return read


def counts(data):
    total = Counter()
    for row, weight in enumerate(data.weights):
        labels = tuple(data.outcomes[name][codes[row]] for name, codes in data.codes.items())
        total[labels] += Fraction(int(weight), data.denominator)
    return total


@pytest.mark.parametrize("columns", [["T", "Dose"], None])
@pytest.mark.parametrize("spelling", SPELLINGS)
def test_each_spelling_gives_the_clean_result(read, spelling, columns):
    data = read(SPELLINGS[spelling], columns, weight="n")
    assert data.outcomes == {"T": ("no", "yes"), "Dose": ("1.5", "2", "10")}
    assert counts(data) == COUNTS


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("", 1, "no header"),
        ("T,Dose,n\n", 1, "no data"),
        ("T,Doze,n\na,1,1\n", 1, "no column `Dose`.*did you mean `Doze`"),
        ("T,Dose,n,T\na,1,1,b\n", 1, "more than one column"),
        ("T,Dose,n\na,1,0\n", 1, "weight 0"),
        (CLEAN + "no,,3\n", 5, "`Dose` is blank.*missing drop"),
        (CLEAN + "\nNA,1,3\n", 6, "`T` is `NA`"),
        (CLEAN + "no,1,5,3\n", 5, "3 cells, and this row 4"),
        (CLEAN + "no,1\n", 5, "3 cells, and this row 2"),
        (CLEAN + "no,1,-3\n", 5, "negative"),
        (CLEAN + "no,1,many\n", 5, "not a count"),
        (CLEAN + "no,1,1e99999999999\n", 5, "not a count"),
        (CLEAN + CLEAN, 5, "repeats the header"),
        (CLEAN + "Total,1,3\n", 5, "row of totals"),
        (CLEAN + 'no,1,"3\nno,1,3\n', 5, "never closed"),
        (CLEAN + '"no,1,3\n"no,1,3\n', 5, "line break"),
        (CLEAN + "Aa,1,3\naa,1,3\n", 6, "one outcome or two"),
        ("T;Dose;n\na;1;7\na;1;1.200\n", 3, "decimal or a number of thousands"),
        ('T,Dose,n\na,1,"1,200"\n', 2, "decimal or a number of thousands"),
    ],
)
def test_a_fault_is_named_with_its_line(read, text, line, cause):
    with pytest.raises(InputError, match=cause) as caught:
        read(text, ["T", "Dose"], weight="n")
    assert caught.value.place.line == line


def test_data_needs_a_header(read):
    with pytest.raises(InputError, match="need a header"):
        read("yes,1\nno,2\nyes,2\n")


def test_an_outcome_may_be_spelt_like_its_variable(read):
    assert counts(read("A\nA\nB\nA\n", outcomes={"A": ["A", "B"]})) == {("A",): 2, ("B",): 1}


def test_listed_outcomes_keep_their_order_and_spelling(read):
    listed = {"Place": ["NA", "Europe", "Asia"], "X": ["1", "-0.50"], "G": ["aa", "Aa"]}
    data = read("place,x,g\nEUROPE,1.0,Aa\nNA,\N{MINUS SIGN}.5,aa\n", list(listed), outcomes=listed)
    assert data.outcomes == {name: tuple(labels) for name, labels in listed.items()}
    assert counts(data) == {("Europe", "1", "Aa"): 1, ("NA", "-0.50", "aa"): 1}
    for cell, cause in [("AA", "may be `aa` or `Aa`"), ("b", "not one of the outcomes")]:
        with pytest.raises(InputError, match=cause):
            read(f"G\n{cell}\n", ["G"], outcomes=listed)


def test_truth_values_and_accents(read):
    data = read("A,B\nTRUE,caf\u00e9\nTRUE,cafe\u0301\n")
    assert data.outcomes == {"A": ("false", "true"), "B": ("caf\u00e9",)}


def test_dropped_rows_give_no_outcomes_and_other_columns_drop_nothing(read):
    data = read("A,B,Note\nx,1,\ny,NA,\nz,2,\n", ["A", "B"], drop_missing=True)
    assert (data.rows, data.dropped, list(data.lines)) == (2, 1, [2, 4])
    assert data.outcomes["A"] == ("x", "z")
    assert counts(data) == {("x", "1"): 1, ("z", "2"): 1}


def test_a_variable_that_counts_up_is_not_taken_for_row_numbers(read):
    rows = "".join(f"{number},5\n" for number in range(30))
    assert list(read("X,n\n" + rows, weight="n").codes) == ["X"]
    assert list(read("X,Y\n" + rows).codes) == ["Y"]


def test_weights_stay_exact_past_64_bits(read):
    data = read("A,n\nx,0.1234567890123456789012345678901\ny,5\n", weight="n")
    assert counts(data) == {("x",): Fraction("0.1234567890123456789012345678901"), ("y",): 5}


@pytest.mark.parametrize("seed", seeds(12))
def test_what_pandas_writes_reads_back(read, seed):
    rng = random.Random(seed)
    size = rng.choice([3, 40, 6000])
    frame = pd.DataFrame(
        {
            "word": rng.choices(["a, b", 'say "c"', "低", "d;e"], k=size),
            "number": [rng.randrange(-400, 400) / 4 for _ in range(size)],
            "truth": rng.choices([True, False], k=size),
        }
    )
    separator, decimal = rng.choice([",.", ";,", "\t.", "\t,"])
    text = frame.to_csv(sep=separator, decimal=decimal, index=rng.random() < 0.5, quoting=rng.randrange(3))
    expected = Counter((word, f"{number:g}", str(truth).lower()) for word, number, truth in frame.to_numpy())
    assert counts(read(text)) == expected


def test_a_stray_full_stop_makes_no_outcome_of_its_own(read):
    text = "A\nhigh\nlow\nHigh.\n"
    with pytest.raises(InputError, match="full stop") as caught:
        read(text, ["A"])
    assert caught.value.place.line == 4
    assert read(text, ["A"], outcomes={"A": ["high", "low", "High."]}).rows == 3


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("words", [["Köln", "Zürich", "Genève"], ["é"], ["€5", "œ", "±", "a–b"]])
def test_each_encoding_of_excel(tmp_path, encoding, words):
    (tmp_path / "data.csv").write_bytes("\r\n".join(["Größe", *words]).encode(encoding))
    assert read_data(tmp_path / "data.csv", None).outcomes == {"Größe": tuple(sorted(words))}


MARKS = r". .a .Z ._ null \N None NaT (null) ? - missing n.a. #NV #WERT! #¡VALOR! #¿NOMBRE? #N/D #Н/Д Err:502"


@pytest.mark.parametrize("outcomes", [None, {"Y": ["0", "1"]}])
@pytest.mark.parametrize("mark", MARKS.split())
def test_a_mark_among_numbers_is_missing(read, mark, outcomes):
    text = f"X;Y;n\na;1;1\na;0;1\nb;{mark};1\nb;{mark};{mark}\n"
    data = read(text, ["X", "Y"], outcomes=outcomes, weight="n", drop_missing=True)
    assert counts(data) == {("a", "0"): 1, ("a", "1"): 1}
    assert data.lost == {"Y": 2, "n": 1}
    with pytest.raises(InputError, match="a missing value"):
        read(text, ["X", "Y"], outcomes=outcomes)


@pytest.mark.parametrize("word", ["None", "none", "-", "missing", "Na", "#1", "#fff"])
def test_a_word_among_words_is_an_outcome(read, word):
    text = f"X\nMild\n{word}\nSevere\n"
    assert word in read(text, ["X"], drop_missing=True).outcomes["X"]
    with pytest.raises(InputError, match="not one of the outcomes"):
        read(text, ["X"], outcomes={"X": ["Mild", "Severe"]}, drop_missing=True)


@pytest.mark.parametrize("column", ["wild het null", "a b ?", ".csv .py .c", "1 2 None", "EU AS NA"])
def test_a_doubtful_mark_is_settled_by_listing_the_outcomes(read, column):
    *others, mark = column.split()
    text = "\n".join(["X", *others, mark])
    with pytest.raises(InputError, match="an outcome or a missing value") as caught:
        read(text, ["X"], drop_missing=True)
    assert caught.value.place.line == 4
    assert read(text, ["X"], outcomes={"X": others}, drop_missing=True).rows == 2
    assert read(text, ["X"], outcomes={"X": [*others, mark]}, drop_missing=True).rows == 3


@pytest.mark.parametrize("columns", [["X", "Y"], None])
@pytest.mark.parametrize(
    "text",
    [
        '"X","Y"\n"1","a",1\n"3","b",0\n"4","a",0\n',
        '"X","Y"\n"Fiat 128","a",1\n"Volvo","b",0\n"Saab","a",0\n',
        '"X" "Y"\n"1" "a" 1\n"2" "b" 0\n"3" "a" 0\n',
        '"X" "Y"\n"a" 1\n"b" 0\n"a" 0\n',
        '"" "X" "Y"\n"1, 2" "a" 1\n"3, 4" "b" 0\n"5, 6" "a" 0\n',
        "X\tY\n7\ta\t1\n2\tb\t0\n5\ta\t0\n",
        "X,Y\na,1,\nb,0,\na,0,\n",
        "sep=:\nX:Y\na:1\nb:0\na:0\n",
        '"sep=,"\nX,Y\na,1\nb,0\na,0\n',
        "Trial\nX;Y\na;1\nb;0\na;0\n",
    ],
)
def test_row_names_and_separators(read, text, columns):
    assert counts(read(text, columns)) == {("a", "1"): 1, ("b", "0"): 1, ("a", "0"): 1}


@pytest.mark.parametrize(
    "text",
    [
        '"X"\t"Y"\t"note"\n"1"\t"a"\t1\t\n"2"\t"b"\t0\t\n',
        '"X" "note" "Y"\n"1" "a"  1\n"2" "b"  0\n',
        "X Y\na 1\nb 0\n",
        "id,X,Y\n1,a,1,\n2,b,0,\n",
    ],
)
def test_blank_cells_shift_no_column(read, text):
    assert counts(read(text, ["X", "Y"])) == {("a", "1"): 1, ("b", "0"): 1}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("X,Y,note\n1,a,1,\n2,b,0,\n", "a row number first, or an empty cell last"),
        ("X,Y\n1.1,0\n1.10,1\n", "one outcome or two"),
        ("X,Y\n20,70,5\n30,80,2\n", "2 cells, and this row 3"),
        ("Site,X,Y\nA,1,0\nB,1,1\nTotal,2,1\n", "row of totals"),
        ("X\tY\na\t30\nb\t1.200\n", "decimal or a number of thousands"),
        ("X\tY\n0,5\t30\n1,5\t1.234\n", "decimal or a number of thousands"),
    ],
)
def test_what_could_be_misread_is_refused(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text, ["X", "Y"])


def test_spaces_in_a_single_column_part_nothing(read):
    assert read("Home town\nNew York\nSan Jose\n").outcomes == {"Home town": ("New York", "San Jose")}


def test_a_workbook_is_named(tmp_path):
    with zipfile.ZipFile(tmp_path / "data.xlsx", "w") as workbook:
        workbook.writestr("xl/workbook.xml", "<workbook/>")
    with pytest.raises(InputError, match="Excel format"):
        read_data(tmp_path / "data.xlsx", ["X"])


@pytest.mark.parametrize(
    "text, place",
    [
        ("A,B,C\n1,2,3\n10,,3\n", (3, 4, 1)),
        ("A,C,B\n1,2,3\n10,3,\n", (3, 6, 1)),
        ('A;B;C\n1;2;3\n"x;""y"""; NA;3\n', (3, 12, 2)),
        ('C,A,B\n1,2,3\n"two\nlines",5,NULL\n', (4, 10, 4)),
        ('"A" "B"\n"x y" 1\n"x y" NA\n', (3, 7, 2)),
        ('"A","B"\n"1",7,1\n"2",8,NA\n', (3, 7, 2)),
    ],
)
def test_an_error_is_placed_at_its_cell(read, text, place):
    with pytest.raises(InputError, match="the cell for `B`") as caught:
        read(text, ["A", "B"])
    assert caught.value.place[1:] == place

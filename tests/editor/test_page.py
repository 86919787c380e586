"""What a page is told, and the text that its clicks write."""

import json
import random
import re

import pytest

import causaldiagrams as cd
from causaldiagrams.base import progress
from causaldiagrams.editor.page.session import PageSession
from tests.support import ROOT

MONOID = """type M
gen mul : M * M -> M
gen one : () -> M
axiom assoc : mul * id ; mul = id * mul ; mul
axiom unit : one * id ; mul = id
"""
START = "theorem t : id * one * id ; mul * id ; mul"
MIDDLE = "id * one * id ; id * mul ; mul"


class Page:
    """Keeps the text in UTF-16, as a browser does. `§` marks the cursor."""

    def __init__(self, text, is_interrupted=bool, path="page.ctheory"):
        self.news, self.path = [], str(path)
        self.session = PageSession(is_interrupted, lambda news: self.news.append(json.loads(news)))
        self.text, self.at = text.replace("§", ""), self.offset(text, max(text.find("§"), 0))

    @staticmethod
    def offset(text, index):
        return len(text[:index].encode("utf-16-le")) // 2

    def between(self, start, end):
        return self.text.encode("utf-16-le")[2 * start : None if end is None else 2 * end].decode("utf-16-le")

    def reply(self, method, **arguments):
        request = {"path": self.path, "text": self.text, "method": method, "arguments": arguments}
        reply = self.session.answer(json.dumps(request))
        return {"value": reply} if isinstance(reply, bytes) else json.loads(reply)

    def ask(self, method, **arguments):
        reply = self.reply(method, **arguments)
        assert "error" not in reply, reply
        return reply["value"]

    def check(self):
        return self.ask("check", round_number=9)

    def cards(self, most_offers=50):
        self.check()
        view = self.ask("view", at=self.at, may_check=True)
        return view["cards"] + self.ask("details", at=self.at, most_offers=most_offers)

    def blocks(self, kind):
        return [block for card in self.cards() for block in card["blocks"] if block["kind"] == kind]

    def offers(self):
        return [offer for block in self.blocks("offers") for offer in block["offers"]]

    def apply(self, change):
        self.at = change["cursor"]
        for start, end, new in reversed(change["edits"]):
            self.text = self.between(0, start) + new + self.between(end, None)
            if start <= self.at:
                self.at = max(self.at, end) + self.offset(new, len(new)) - (end - start)

    def search(self):
        answer = self.ask("search", at=self.at)
        if answer["change"]:
            self.apply(answer["change"])
        return answer["message"]

    def holds(self):
        return cd.loads(self.text).check().ok


@pytest.mark.parametrize(
    ("written", "proof"),
    [
        ("\n  = §?\n  = mul\n", f"\n  = {MIDDLE}  by assoc\n  = mul  by unit\n"),
        (" = §mul\n", f"\n  = {MIDDLE}  by assoc\n  = mul  by unit\n"),
        (" = §? = mul", f"\n  = {MIDDLE}  by assoc\n  = mul  by unit"),
        ("\n§    = mul by assoc # 𝔸\n", f"\n    = {MIDDLE}  by assoc\n    = mul by unit # 𝔸\n"),
        (
            " # 𝔸e\u0301\n  = §? # why\n  = mul\n",
            f" # 𝔸e\u0301\n  = {MIDDLE}  by assoc # why\n  = mul  by unit\n",
        ),
        ("\n  = §?\n  = ?\n  = mul\n", f"\n  = {MIDDLE}  by assoc\n  = mul  by unit\n"),
    ],
)
def test_clicks_and_the_search_write_the_same_proof(written, proof):
    clicked, searched = Page(MONOID + START + written), Page(MONOID + START + written)
    for finishes in False, True:
        offer = clicked.offers()[0]
        assert offer["finishes"] is finishes and "<svg" in offer["picture"]
        clicked.apply(offer["change"])
    assert searched.search() == "Wrote 2 steps."
    assert clicked.text == MONOID + START + proof and clicked.holds()
    assert re.sub(r"\s*#.*|\s", "", searched.text) == re.sub(r"\s*#.*|\s", "", clicked.text)
    assert searched.holds() and searched.text.count("#") == written.count("#")


@pytest.mark.parametrize("seed", range(4))
def test_any_clicks_from_a_last_hole_make_a_proof(seed):
    page, choices = Page(f"{MONOID}{START} = §?\ntype Later\n"), random.Random(seed)
    assert not page.blocks("button")
    for _ in range(3):
        page.apply(choices.choice(page.offers())["change"])
    page.apply(page.blocks("button")[0]["change"])
    assert page.text.count(" by ") == 3 and "?" not in page.text and page.holds()


def test_a_hole_that_cites_a_rule_is_filled_by_that_first():
    page = Page(f"{MONOID}{START}\n  = §? by assoc\n")
    page.apply(page.offers()[0]["change"])
    assert page.text.endswith(f"{START}\n  = {MIDDLE}  by assoc\n") and page.holds()


def test_an_unproved_theorem_is_not_offered():
    page = Page(f"{MONOID}theorem wish : mul = swap ; mul\ntheorem t : mul = §?\n")
    assert {offer["by"] for offer in page.offers()} == {"unit"}


def test_the_rules_of_the_do_calculus_are_offered():
    text = "dag G { X -> Y }\naxiom p : positive(G)\ntheorem t : P(Y | do(X)) = §P(Y | X)\n"
    clicked, searched = Page(text), Page(text)
    clicked.apply(clicked.offers()[0]["change"])
    searched.search()
    assert " by " in clicked.text and clicked.holds() and searched.holds()


def test_full_support_is_offered_to_cancel_a_source():
    page = Page(
        "type X\nstochastic gen p : () -> X\nstochastic gen f, g : X -> X\naxiom s : full(p)\n"
        "axiom same under p : f = g\ntheorem t : f = §g\n"
    )
    page.apply(page.offers()[0]["change"])
    assert page.text.endswith("f = g  by s(same)\n") and page.holds()


def test_a_built_in_tactic_is_cited_by_its_bare_name():
    page = Page("dag G { S -> T -> C;  S <-> C }\naxiom p : positive(G)\ntheorem t : P(C | do(S)) = §?\n")
    page.apply(next(offer for offer in page.offers() if offer["by"] == "identify")["change"])
    page.apply(page.blocks("button")[0]["change"])
    assert page.text.endswith("  by identify\n") and page.holds()


def test_the_proof_of_auto_is_written_out():
    page = Page(f"{MONOID}{START} = §mul by auto\n")
    page.check()
    assert page.ask("view", at=page.at, may_check=True)["search"] == "Write out the proof found"
    page.search()
    assert "auto" not in page.text and page.holds()


@pytest.mark.parametrize(
    "theorem",
    [
        """dag G { X -> Y; Z -> Y }
        gen j : () -> X * Y
        axiom one : [X, Y] = j
        axiom two : j = [X] * [Y]
        theorem t : §independent(X ; Y)""",
        """type X
        stochastic gen p : () -> X
        stochastic gen f, g : X -> X
        gen j : () -> X * X
        axiom one : p ; copy ; id * f = j
        axiom two : j = p ; copy ; id * g
        theorem t under p : f = §g""",
    ],
    ids=["independent", "under"],
)
def test_a_link_that_cannot_stand_in_the_theorem_is_left_to_auto(theorem):
    for offer in Page(theorem).offers():
        page = Page(theorem)
        page.apply(offer["change"])
        assert not cd.loads(page.text, strict=False).errors
    page = Page(theorem)
    page.search()
    assert page.text == theorem.replace("§", "") + "  by auto" and page.holds()
    page.check()
    assert not page.ask("view", at=page.at, may_check=True)["search"]


def test_a_false_theorem_shows_its_countermodel_and_no_search():
    page = Page(f"{MONOID}theorem t : mul = §swap ; mul\n")
    assert page.cards()[0]["verdict"] == "refuted"
    assert page.blocks("code")[0]["content"].startswith("model Counter")
    assert not page.ask("view", at=page.at, may_check=True)["search"]


def test_a_step_is_drawn_alone_with_its_match():
    page = Page(f"{MONOID}{START}\n  = {MIDDLE} by assoc\n  §= mul by unit\n")
    (card,) = page.cards()
    picture = card["blocks"][0]["content"]
    assert card["title"] == "theorem t, step 2 of 2"
    assert not page.ask("view", at=page.at, may_check=True)["is_broken"]
    assert picture.count("<svg") == 2 and picture.count("--cd-matched") == 2 and "assoc" not in picture


@pytest.mark.parametrize(
    ("arrows", "title", "figures"),
    [("X -> Z -> Y", "Derivation", 1), ("X -> Y", "Two models that disagree", 0)],
)
def test_identify_shows_its_proof_and_writes_it_any_number_of_times(arrows, title, figures):
    page = Page(f"dag G {{ {arrows};  X <-> Y }}\n§identify P(Y | do(X))")
    at = page.at
    for _ in range(2):
        claims, page.at = len(cd.loads(page.text).check().results), at
        (card,) = [card for card in page.cards() if card["title"] == title]
        assert [block["kind"] for block in card["blocks"]] == ["code", "button", *["figure"] * figures]
        page.apply(card["blocks"][1]["change"])
        assert page.holds() and len(cd.loads(page.text).check().results) > claims


def test_a_value_is_a_table_and_a_chart():
    page = Page("dag G { X }\nmodel M of G { X : {a, `<b>`}  [X] = [1/4, 3/4] }\n§eval P(X)\n")
    table, chart = page.cards()[0]["blocks"]
    assert (table["kind"], chart["kind"]) == ("table", "figure") and "3/4" in table["content"]
    assert all("&lt;" in block["content"] and "<b>" not in block["content"] for block in (table, chart))


@pytest.mark.parametrize(
    ("suffix", "start"), [(".svg", b"<svg"), (".pdf", b"%PDF"), (".tikz", b"tikzpicture")]
)
def test_a_figure_is_downloaded(suffix, start):
    page = Page("# A comment is about what follows.\ntype T\ndag G { X -> Y }")
    assert start in page.ask("download", number=page.blocks("figure")[0]["number"], suffix=suffix)
    assert "out of date" in page.reply("download", number=99, suffix=suffix)["error"]


def test_offsets_count_utf16_units_of_the_text_as_typed():
    page = Page("# 𝔸\ntype `𝔸e\u0301`  gen f : `𝔸e\u0301` -> Nope\nlet g = f§")
    (problem,) = page.check()["problems"]
    assert page.between(problem["start"], problem["end"]) == "Nope"
    keywords = [page.between(start, end) for start, end, sort in page.ask("colours") if sort == "keyword"]
    assert keywords == ["type", "gen", "let"]
    assert page.between(page.ask("complete", at=page.at)["start"], None) == "f"


def test_interrupted_work_leaves_no_verdict_and_is_done_later():
    is_interrupted = [True]
    page = Page(f"{MONOID}{START} = mul by auto\n", lambda: is_interrupted[0])
    assert page.check()["tone"] == "pending"
    is_interrupted[0] = False
    assert page.ask("view", at=len(MONOID), may_check=False)["cards"][0]["verdict"] == "not checked"
    assert page.check()["summary"] == "1 claim, all ok"


def test_a_picture_gives_way_while_it_is_laid_out(monkeypatch):
    monkeypatch.setattr(progress, "INTERVAL", 0)
    is_interrupted = [True]
    page = Page(MONOID, lambda: is_interrupted[0])
    assert page.ask("view", at=len(MONOID) - 1, may_check=True) is None
    is_interrupted[0] = False
    assert "<svg" in page.ask("view", at=len(MONOID) - 1, may_check=True)["cards"][0]["blocks"][0]["content"]


@pytest.mark.parametrize(
    ("text", "name", "content", "is_new_text", "expected"),
    [
        ("dag G { X -> Y }\ndag H { Z }", "my d.csv", "X,Y\n0,1\n1,0\n", False, 'of G from "my d.csv"'),
        ("dag H { Z }", "d.csv", "X,Y\n0,1\n1,0\n", True, "eval P(X) in d"),
        ("", "g.dagitty", "dag { X [exposure] Y [outcome] X -> Y }", True, "identify P(Y | do(X))"),
        ("", "n.bif", (ROOT / "examples/commute.bif").read_text(), True, 'import "n.bif"'),
    ],
)
def test_a_dropped_file_is_put_to_use(tmp_path, monkeypatch, text, name, content, is_new_text, expected):
    monkeypatch.chdir(tmp_path)
    (tmp_path / name).write_text(content)
    adoption = Page(text).ask("adopt", file=name)
    assert adoption["is_new_text"] is is_new_text and expected in adoption["statements"]
    assert Page(f"{'' if is_new_text else text}\n{adoption['statements']}").holds()


def test_a_dropped_file_goes_where_the_text_looks_for_it():
    page = Page('model M from "data/d.csv"')
    assert page.ask("adopt", file="d.csv") == {"path": "data/d.csv", "statements": "", "is_new_text": False}
    assert "cannot" in page.reply("adopt", file="photo.png")["error"]


@pytest.mark.parametrize(
    "text", ["", "# only", "}", "theorem t :", "theorem t : id = ? by nope", "dag G {\n"]
)
def test_every_place_in_a_broken_text_has_an_answer(text):
    page = Page(text)
    for page.at in range(len(text) + 1):
        assert all(card["verdict"] == "error" for card in page.cards())


@pytest.mark.parametrize("name", ["front_door", "monoids", "importing"])
def test_every_line_of_an_example_has_a_card(name):
    path = ROOT / "examples" / f"{name}.ctheory"
    page = Page(path.read_text(encoding="utf-8"), path=path)
    assert page.check()["tone"] == "good"
    for line in re.finditer(r"(?m)^.+", page.text):
        page.at = page.offset(page.text, line.end())
        assert page.cards()[0].get("tone") != "bad"


def test_a_style_further_down_reaches_the_picture_and_follows_an_edit():
    page = Page(MONOID + 'theorem §t : one * id ; mul = id by unit\nstyle mul { label "\\mu" }\n')
    assert "μ" in json.dumps(page.blocks("figure"), ensure_ascii=False)
    page.text = page.text.replace("\\mu", "\\nu")
    shown = json.dumps(page.blocks("figure"), ensure_ascii=False)
    assert "ν" in shown and "μ" not in shown

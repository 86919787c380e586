"""The parser builds the trees that Lark's own does, stops where that does, and survives a bad cache."""

import random

import pytest
from lark import Lark, Token, Tree, UnexpectedInput

from causaldiagrams.base.errors import LimitError
from causaldiagrams.base.grammars import grammar_text
from causaldiagrams.base.lr_parser import END, Lexeme, ParseFailure, Parser, ParseTree
from tests.support import CASES

GRAPH = """strict digraph G { /* a */ node [shape=box]; A:n -> {B, "C" + "c"} <-> <<b>D</b>> [dir=both, x]
  subgraph s { rank = same; -1.5 -- é } # done
}"""
CHYP = """gen m : 2 -> 1 "ffffff"  gen u : None -> A * B^2
let types = m * id ; sw[1, 0] ; id[A] * m  # done
rewrite -r : (m) = ? by simp(+nodefs, -a) = m by b
import x as y (m = u)"""


class NamesOnOffer:
    always_accept = ("NAME",)

    def process(self, stream):
        return stream


def plain(node):
    if isinstance(node, Tree | ParseTree):
        return str(node.data if isinstance(node, Tree) else node.rule), [*map(plain, node.children)]
    if isinstance(node, Token | Lexeme):
        return node.type, str(node), node.line, node.column
    return node


def damaged(text, rng):
    at, to = sorted(rng.choices(range(len(text)), k=2))
    return text[:at] + rng.choice(["", " ", "\n", text[to : to + 4]]) + text[at + rng.randrange(3) :]


@pytest.mark.parametrize(
    "grammar, start, text",
    [
        ("graph", "graph", GRAPH),
        ("chyp", "start", CHYP),
        ("ctheory", "file", (CASES / "groups.ctheory").read_text(encoding="utf-8")),
    ],
    ids=["graph", "chyp", "ctheory"],
)
def test_it_agrees_with_lark(grammar, start, text):
    lark = Lark(grammar_text(grammar), parser="lalr", start=start, postlex=NamesOnOffer())
    parser, rng, failures = Parser(grammar, [start]), random.Random(0), 0
    for tried in [text, *(damaged(text, rng) for _ in range(40))]:
        try:
            expected = plain(lark.parse(tried))
        except UnexpectedInput as error:
            with pytest.raises(ParseFailure) as failure:
                parser.parse(tried, start, None)
            found, failures = failure.value.found, failures + 1
            assert found.type == END or (found.line, found.column) == (error.line, error.column)
            assert (found.type == END) == (getattr(getattr(error, "token", None), "type", None) == END)
        else:
            assert plain(parser.parse(tried, start, None)) == expected
    assert 3 < failures < 38


def test_the_limit_counts_lexemes():
    parser = Parser("chyp", ["start"], most_lexemes=4)
    assert len(parser.parse("show a show b  # done", "start", None).children) == 2
    with pytest.raises(LimitError):
        parser.parse("show a show b show", "start", None)


def test_a_cache_that_is_cut_short_or_cannot_be_written_is_done_without(tmp_path, monkeypatch):
    def read():
        return plain(Parser("chyp", ["start"]).parse(CHYP, "start", None))

    monkeypatch.setattr("platformdirs.user_cache_dir", lambda _: str(tmp_path))
    expected = read()
    (cached,) = tmp_path.iterdir()
    whole = cached.read_bytes()
    cached.write_bytes(whole[: len(whole) // 2])
    assert read() == expected and cached.stat().st_size > len(whole) // 2
    monkeypatch.setattr("platformdirs.user_cache_dir", lambda _: str(cached / "inside a file"))
    assert read() == expected

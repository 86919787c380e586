"""What is derived from the grammar agrees with Lark's reading of it, and what is not derived is in step."""

import re

import pytest
from lark import Lark

import causaldiagrams as cd
from causaldiagrams.base.errors import Place
from causaldiagrams.base.grammars import definitions, grammar_text, pattern_of
from causaldiagrams.base.names import KEYWORDS
from causaldiagrams.syntax.claims import CLAIM_SHAPES
from causaldiagrams.syntax.keywords import CALLED_WORDS, STATEMENT_WORDS, words_in
from causaldiagrams.syntax.lexer import tokens
from causaldiagrams.syntax.parser import parse_file
from tests.support import ROOT

LARK = Lark(grammar_text("ctheory"), parser="lalr", start="file")
TERMINALS = {terminal.name: terminal.pattern for terminal in LARK.terminals}
WORDS = {*words_in(" ".join(definitions().values())), *CLAIM_SHAPES}


def scanned(text):
    return [(token.sort, token.text) for token in tokens(text, Place("f"))]


def test_the_keywords_are_those_that_lark_finds():
    openers = LARK.parse_interactive("").accepts() - {"$END", "CLOSE"}
    assert sorted(STATEMENT_WORDS) == sorted(TERMINALS[name].value for name in openers)
    assert {pattern.value for pattern in TERMINALS.values() if pattern.value.isalpha()} <= WORDS
    assert KEYWORDS - {"_"} <= WORDS
    assert {"P", "do", "flip", "simp", "markov"} <= set(CALLED_WORDS) <= WORDS


@pytest.mark.parametrize("terminal", ["NAME", "NUMBER", "STRING", "ARROW", "ORDER", "PLAIN_ROW", "QUERY"])
def test_a_pattern_matches_what_its_terminal_does(terminal):
    text = 'a.b\' `x``y` नाम 1.5e-3 .5 2x "a/b" <-> → <= ≥ [0.5, 1] P (E) x.'
    found = re.findall(pattern_of(terminal), text)
    assert found and found == re.findall(TERMINALS[terminal].to_regexp(), text)


def test_the_lexer_splits_the_examples_where_the_parser_does():
    """But for the parser's few tokens that stand for several."""
    compared = 0
    for path in sorted((ROOT / "examples").rglob("*.ctheory")):
        text = path.read_text(encoding="utf-8")
        spans = {(token.offset, token.end) for token in tokens(text, Place("f"))}
        for token in LARK.lex(text):
            if not token.type.startswith("PLAIN_") and not token.type.endswith(("IDENTITIES", "EXPONENT")):
                assert (token.start_pos, token.end_pos) in spans, (path, token)
                compared += 1
    assert compared > 1000


def test_the_lexer_copes_with_half_typed_text():
    assert scanned('import "a b\nf <-> `c d\n1.5$ # "') == [
        *[("word", "import"), ("path", '"a b'), ("word", "f"), ("sign", "<->"), ("word", "`c d")],
        *[("number", "1.5"), ("sign", "$"), ("comment", '# "')],
    ]
    assert [token.name for token in tokens("`c d\n`a``b`\n`", Place("f"))] == ["c d", "a`b", ""]


@pytest.mark.parametrize("word", sorted(WORDS - KEYWORDS))
def test_a_word_that_is_printed_bare_is_a_name(word):
    text = f"type {word}\ngen {word} : {word} -> {word}\ntheorem {word} : {word} ; id({word}) = {word}\n"
    text += f"dag G {{ {word} -> {word}2 }}\nassert not separated({word} ; {word}2)"
    assert cd.loads(text).check().ok


def test_a_generator_may_have_the_name_of_a_claim():
    text = "type X\ngen independent : X -> X\nmodel M { X : 2  independent = [[0, 1], [1, 0]] }\n"
    text += "assert independent != id(X)\nassert not(independent) = id(X)\nassert inferential(independent)"
    assert cd.loads(text).check().ok


@pytest.mark.parametrize(
    "text, expected",
    [
        ("gen p : X, X", "`*` or `->`"),
        ("gen p : X )", "`*` or `->`"),
        ("type A\ngen p : (X -> X", "`)` or `*`"),
        ("eval (f ]", "`)`, `;`, `[`, `in` or an operator"),
        ("eval P(X = 1 ]", "`)`, `,`, `/` or `|`"),
        ("let a = diagram () { y = }", "`(`, `E(...)`, `P(...)`, `[`, `comb(...)`, `probe(...)` or a name"),
    ],
)
def test_a_syntax_error_lists_all_that_could_stand_there(text, expected):
    (error,) = parse_file(text, "f").errors
    assert error.message.startswith(f"expected {expected}, but found")

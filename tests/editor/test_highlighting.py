import json
import re

from causaldiagrams import __version__
from causaldiagrams.base.grammars import definitions
from causaldiagrams.syntax.keywords import CALLED_WORDS, words_in
from tests.support import ROOT

GRAMMAR = json.loads((ROOT / "grammar" / "ctheory.tmLanguage.json").read_text(encoding="utf-8"))


def test_the_textmate_grammar_knows_every_keyword():
    patterns = re.findall(r'"(?:match|begin)": "(.*)"', json.dumps(GRAMMAR, indent=0))
    known = re.findall(r"\w+", re.sub(r"\\+\w", " ", " ".join(patterns)))
    assert {*words_in(" ".join(definitions().values())), *CALLED_WORDS} - set(known) == set()


def test_the_extension_is_in_step():
    manifest = json.loads((ROOT / "editors" / "vscode" / "package.json").read_text(encoding="utf-8"))
    assert manifest["version"] == __version__
    assert manifest["contributes"]["grammars"][0]["scopeName"] == GRAMMAR["scopeName"]

"""A message about a step calls a conditional by the name that the file gave it."""

import causaldiagrams as cd

FILE = """
    type X, Y
    stochastic gen p : () -> X
    stochastic gen f : X -> Y
"""
BACK = "let back = diagram () { x = p()  return x given f(x) }\n"


def explanation(text):
    return cd.loads(FILE + text).check()["t"].explanation


def test_a_failing_step_shows_the_name():
    text = explanation(BACK + "theorem t : f ; back = id")
    assert "left:  f ; back" in text and "given" not in text


def test_a_name_that_comes_later_is_not_used():
    text = explanation("theorem t : f ; (diagram () { x = p()  return x given f(x) }) = id\n" + BACK)
    assert "given" in text and "back" not in text


def test_info_still_shows_the_definition():
    assert "given" in " ".join(cd.loads(FILE + BACK).info("back"))


def test_a_let_that_uses_a_definition_names_its_conditional():
    text = explanation('import "std/notation"\nlet back = inverse(f, p)\ntheorem t : f ; back = id')
    assert "left:  f ; back" in text

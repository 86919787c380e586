import pytest

import causaldiagrams as cd
from causaldiagrams.diagram import StructuralMap, Structure
from tests.elaborate.checking import only_error, verdicts

BASE = """type X, Y  type XY = X * Y
gen f : X -> Y  gen two : X -> XY  gen e : Y -> ()  stochastic gen p : () -> X
dag G { A -> B -> C;  A -> C;  A <-> C }  dag H { B -> A }
"""
THEORY = cd.loads(BASE)


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ("e ∘ f ∘ p", "p ; f ; e"),
        ("id(X) * id(XY) * f", "id(X * X * Y) * f"),
        ("f * f ; swap", "(f * f) ; swap"),
        ("copy(XY)", "diagram (x : X, y : Y) { return x, y, x, y }"),
        ("copy(XY)", "diagram (both : XY) { return both, both }"),
        ("swap(XY, X)", "diagram (a : X, b : Y, c : X) { return c, a, b }"),
        ("id * id * id(Y) ; f * f * e", "f * f * e"),
        ("id(()) * discard(()) * copy(())", "diagram () {}"),
        ("two ; id * e", "diagram (x : X) { a, b = two(x); e(b); return a }"),
        ("copy ; f * f", "diagram (x : X) { return f(x), f(x) }"),
        ("f ; copy", "diagram (x : X) { y = f(x)  return y, y }"),
        ("f ; copy", "diagram (x : X) { return copy((f ; id)(x)) }"),
        ("two ; discard * id", "diagram (x : X) { _, y = two(x)  return y }"),
        (
            "[C | B, `A<->C`, A]",
            "diagram (b : B, u : `A<->C`, a : A) { return [C | A, B, `A<->C`](a, b, u) }",
        ),
        ("H[A, B]", "H[B] ; copy ; H[A | B] * id"),
        ("comb(H)", "diagram (b : B, a : A) { return H[B](), H[A | B](b) }"),
    ],
)
def test_two_spellings_of_one_diagram(left, right):
    assert THEORY.term(left) == THEORY.term(right)


@pytest.mark.parametrize(
    ("term", "words"),
    [
        ("f ; f", "`f` gives `Y`, but `f` takes `X`"),
        ("two ; id", "`two` gives `X * Y`, but `id` takes `X`"),
        ("f ; id * e", "gives `Y`, but the next takes `Y * Y`"),
        ("ff", "did you mean `f`"),
        ("cpy", "did you mean `copy`"),
        ("C", "did you mean `[C]`"),
        ("swap", "nothing here tells the type"),
        ("swap(X)", "two types"),
        ("id(X) * id(Q)", ":1:12: unknown type `Q`"),
        ("[C | A]", "`[C || A]` for the causal conditional, or `P(C | A)`"),
        ("[B, C | A]", "one variable"),
        ("[A]", "`G` and `H` each have A"),
        ("G[B || A, A]", "listed twice"),
        ("H[C]", "not a variable of `H`"),
        ("E(A)", "only in a model"),
        ("diagram (x : X) { x = p() }", "already named"),
        ("diagram (x : X) { y = two(x) }", "2 wires"),
        ("diagram (x : X) { f(x) }", "1 wire"),
        ("diagram (y : Y) { return f(y) }", "takes `X`, but is given `Y`"),
        ("diagram () { return p }", "call it"),
    ],
)
def test_a_type_error_is_in_the_users_own_names(term, words):
    with pytest.raises(cd.InputError) as caught:
        THEORY.term(term)
    assert words in str(caught.value)
    assert caught.value.place


def test_types_are_inferred_from_the_whole_statement():
    assert verdicts(BASE + "theorem t : id * id = swap ; swap = swap ; swap(Y, X)") == ["proved"]
    assert cd.loads("type Only").term("swap").dom == ("Only", "Only")
    assert "different types" in only_error(BASE + "theorem t : f = id(X)").message


def test_two_dags_never_share_a_mechanism():
    assert verdicts("dag G { A -> B }  dag H { A -> B }  refute r : G[B | A] = H[B | A]") == ["refuted"]


def test_a_name_is_declared_once_in_each_of_four_spaces():
    assert verdicts("type a  gen a : a -> a  theorem a : a = a  dag a { a }") == ["proved"]
    assert "the generator on line 2" in only_error(BASE + "let f = p").message
    assert "abbreviates" in only_error(BASE + "dag K { XY }").message


def test_a_term_keeps_its_structural_maps_for_drawing():
    written = THEORY.term("copy ; copy * discard ; f * id ; swap").written
    assert [box.structure if isinstance(box, StructuralMap) else None for box in written.boxes] == [
        *(Structure.COPY, Structure.COPY, Structure.DISCARD, None, Structure.SWAP)
    ]


def test_depth_needs_no_stack():
    depth = 3000
    lets = "".join(f"let a{n + 1} = a{n} ; f\n" for n in range(depth))
    theory = cd.loads(f"type X  gen f : X -> X  let a0 = id\n{lets}")
    nested = theory.term("(f ; " * depth + "id" + ")" * depth)
    calls = theory.term("diagram (x : X) { return " + "f(" * depth + "x" + ")" * depth + " }")
    assert nested == calls == theory.term(f"a{depth}")
    assert len(nested.boxes) == depth


@pytest.mark.parametrize(
    "doubling",
    ["let a{1} = a{0} ; a{0}", "let a{1} = a{0} * a{0}", "let b{1} = b{0} ; b{0}", "type T{1} = T{0} * T{0}"],
)
def test_sixty_doublings_are_refused(doubling):
    lines = [doubling.format(n, n + 1) for n in range(60)]
    error = only_error("type T0  gen a0 : T0 -> T0  let b0 = id(())\n" + "\n".join(lines))
    assert isinstance(error, cd.LimitError)

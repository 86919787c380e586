"""A valid file with a token deleted, swapped, repeated or replaced gives verdicts or located errors."""

import random
import re
from contextlib import suppress

import pytest

import causaldiagrams as cd
from tests.support import seeds

FILES = [
    """type X, Y
stochastic gen prior : () -> X
deterministic gen label : X -> Y
stochastic gen k : X -> X
let inverse = diagram () { x = prior()  return x given label(x) }
let graph(h) = copy ; id * h
theorem restores : prior ; label ; inverse = prior by product(inverse)
theorem seen under prior : k^2 = k ; k
axiom s : full(prior)
theorem always : k^2 = k ; k by s(seen)
theorem wired : prior ; graph(label) = diagram () { x, y = graph(label)(prior())  return x, y }
style inverse { label "f^\\dagger_{p}"  shape dot  colour blue }
style graph { folded  label "h" }
model M { X, Y : 2  prior = [0.5, 0.5]  label = [[0, 1], [1, 0]]  k = [[0.2, 0.8], [1, 0]] }
assert full(prior ; k) in M
eval inverse ; graph(k^2) in M
""",
    """import "std/monoids"
type X
stochastic gen p : () -> X
theory Again { type A  stochastic gen s : A -> A  axiom twice : s^2 = s
  theorem thrice : s^3 = s by simp(twice)  let more = s ; s }
use Again as Reset { type A = X  let s = discard ; p  axiom twice }
theorem reset : (discard ; p)^3 = discard(X) ; p by Again.thrice(s = discard ; p, A = X)
theorem gained : Reset.more = discard ; p
theory Cancel { type R  stochastic gen u, v : X -> R  axiom mean : p ; u = p ; v
  postulate same under p : u = v }
theorem constant under p : id(X) = discard ; p by Cancel.same(u = id(X), v = discard ; p)
""",
    """dag G { Z -> X -> M -> Y;  X <-> Y;  Z -> S;  selected S }
axiom o : positive(G)
theorem one in G : P(M | do(X)) = P(M | X) by rule2
theorem two in G : P(X | do(M)) = discard ; P(X) by rule3
theorem three in G : independent(Z ; M | X) by separation
theorem four in G : P(M | do(X = yes)) = P(M | X = yes) by identify
identify P(Y | do(X)) from P(M | do(X)), P(X, M, Y | S = true) in G
identify P(M[X = 1] | X = 0, Z in {0, 1}) in G
assert identifiable(P(Y | do(M), Z) from P(X, M, Y, Z))
assert instruments(Z ; X ; M | S) in G
""",
    """dag G { {A, B} -> T -> {W, C} }
model M of G {
  let rate = 0.3
  let noisy(x, p) = x and flip(p)
  [A] = uniform(1..3)
  [B] = choose(0 : rate, 2 : 1 - rate)
  [T | A, B] = A * 2 + B - uniform(0, 1)
  [W | T] = noisy(T in {3, 4}, 1 / 2) or flip(T / 10)
  [C | T] = if T >= 4 then choose(low : 0.2, high : 0.8) else low
}
model N = M with { param q  [B] = choose(0 : q, 2 : 1 - q) }
eval P(W | T > 2, do(A = 1)) in M
eval E(T | C != low, B <= 1) in N
eval P(W[T = 3] = true | T < 3) in M
assert independent(A ; W | T = 3) in N
assert positive(G) in N
""",
    """dag G { z -> old -> band;  z -> y;  old -> y }
model D of G from "d.csv" weight n smoothing 1 missing drop where age >= 21 and not z in {7} {
  old = age > 50  band = cut(age * 2, 60, 120)  y = if `pay (k)` < 3 then low else high }
model F of G from "d.csv" fitted { old = age > 50  band = log(age) > 4  y = `pay (k)` == 2 }
eval P(y | do(old), band >= 1) interval 0.9 in D
eval (P(old = true) in D) / (P(old = true) in F)
eval [y || old] interval 0.9 in F
assert independent(z ; band | old) level 0.05 in D
assert causes(old ; y) level 0.1 in D
assert markov(G) within 0.1 in F
""",
    """dag G { z -> age -> y;  age <-> y }
model R of G in Gauss from "d.csv" weight n where age < 70 { y = `pay (k)` ^ 2 - 1 }
eval E(y | do(age = 1)) - E(y | do(age = 0)) interval 0.9 in R
eval P(y | age, z = 1) in R
assert faithful(G) level 0.05 in R
dag H { U -> V }
model L of H in Gauss { param a  let slope = 2  [U] = normal(a, 1)  [V | U] = slope * U + normal(0, 0.5) }
eval diagram () { u, v = [U, V]()  return u given v } in L
eval P(V[U = 1] | U = 2) in L
assert positive(H) in L
""",
]
DATA = "z,age,pay (k),n\n" + "".join(
    f"{i % 2},{20 + i * 7 % 53},{i * i % 5},{1 + i % 3}\n" for i in range(30)
)
TOKEN = re.compile(r'"[^"]*"|`[^`]*`|\w+(?:\.\w+)?|<->|->|\.\.|[<>=!]=|\|\||\n|\S')
SORTS = {
    re.compile(r"[A-DF-OQ-Z]"): [],
    re.compile(r"[a-z]|age|old|band|rate|prior|inverse|id|copy|discard"): ["0", "true", "_", "( )"],
    re.compile(r"[\d.]*\d|yes|true|low"): ["0", "- 1", "0.5", "1e30", "1e-400", "1 / 0", "false", "99"],
    re.compile(r"[-+*/^<>]|[<>=!]="): ["+", "-", "*", "/", "^", "<", "=", "!=", ";"],
}


def mutated(rng, text):
    """The damaged text, and the number of the line that is damaged."""
    tokens = TOKEN.findall(text)
    at = rng.randrange(len(tokens) - 1)
    match rng.randrange(8):
        case 0:
            del tokens[at : at + rng.choice([1, 1, 2, 3])]
        case 1:
            tokens[at : at + 2] = tokens[at + 1], tokens[at]
        case 2:
            tokens[at:at] = tokens[at : at + rng.choice([1, 2, 2, 4])]
        case _:  # a token of the same sort, since most other damage stops at the parser
            sort = rng.choice([sort for sort in SORTS if any(map(sort.fullmatch, tokens))])
            at = rng.choice([place for place, token in enumerate(tokens) if sort.fullmatch(token)])
            tokens[at] = rng.choice([*filter(sort.fullmatch, tokens), *SORTS[sort]])
    glued = re.sub(r"(?<=[\w)]) \(", "(", " ".join(tokens))
    return glued, tokens[:at].count("\n") + 1


def use(text, line, folder):
    theory = cd.loads(text, folder / "mutant.ctheory", strict=False)
    report = theory.check([task for task in theory.tasks if line <= task.place.line <= line + 12])
    report.as_json()
    for error in report.errors:
        assert error.place and 1 <= error.place.line <= text.count("\n") + 1
    with suppress(cd.InputError):
        theory.info()
    for name in re.findall(
        r"^ *(?:let|theorem|axiom|dag|model|style|theory) (\w+)", text.split("\n")[line - 1]
    ):
        with suppress(cd.InputError):
            theory.info(name)
        with suppress(cd.InputError):
            theory.draw(name).svg()
    return report


@pytest.mark.parametrize("number", range(len(FILES)))
@pytest.mark.parametrize("seed", seeds(1))
def test_mutations(tmp_path, number, seed):
    (tmp_path / "d.csv").write_text(DATA)
    assert not use(FILES[number], 1, tmp_path).errors
    rng = random.Random(seed)
    for _ in range(15):
        use(*mutated(rng, FILES[number]), tmp_path)

"""A statement costs no more for coming late in a long file. Calls and bytes are counted, never time."""

import cProfile
import gc
import pstats
import tracemalloc

import pytest

import causaldiagrams as cd
from causaldiagrams import kernel
from causaldiagrams.api.projects import check_files
from causaldiagrams.diagram import Diagram, Generator
from tests.elaborate.checking import check

START = "type X  gen h, f0 : X -> X  theorem t0 : f0 = f0\n"
SHAPES = {
    "theories": "theory T# { gen a : X -> X  axiom x : a = h }  use T# as I# { let a = h }",
    "lemmas": "gen f# : X -> X  axiom a# : f@ = f#  theorem t# : f0 = f# by t@, a#",
    "DAGs": "dag G# { A -> B# }  theorem t# : [B#] = G#[A] ; [B# | A]",
    "auto": "gen f#, g# : X -> X  axiom a# : f# = g#  theorem t# : f# ; f# = g# ; g# by auto",
    "refutes": "stochastic gen f# : () -> X  refute r# : f# ; h = f#",
    "models": "dag G# { A# }  axiom a# : [A#] ; discard = id(())  model M# of G# { [A#] = flip(0.5) }",
    "queries": "dag G# { A# }  model M# of G# { [A#] = flip(0.5) }  assert P(A#) = [1/2, 1/2]",
    "values": "gen f# : () -> X  model M# { X : 2  f# = [1, 2] }  eval f#",
}


def repeated(shape, times):
    lines = (SHAPES[shape].replace("#", str(n + 1)).replace("@", str(n)) for n in range(times))
    return START + "\n".join(lines)


def calls(text):
    profile = cProfile.Profile()
    assert profile.runcall(lambda: cd.loads(text).check().ok)
    return pstats.Stats(profile).total_calls


@pytest.mark.parametrize("shape", SHAPES)
def test_later_statements_take_no_more_calls(shape):
    calls(repeated(shape, 25))  # imports and caches
    first, second, third = (calls(repeated(shape, times)) for times in (25, 50, 75))
    assert third - second < 1.01 * (second - first)


@pytest.mark.parametrize("opening", ["", 'import "small.ctheory"', "type Y#  gen own# : Y# -> Y#"])
@pytest.mark.parametrize("is_imported", [True, False], ids=["imported", "in a folder"])
def test_one_more_importer_costs_no_more_for_a_larger_base(opening, is_imported, tmp_path):
    def calls_for(files, size):
        folder = tmp_path / f"{files}-{size}"
        (folder / "parts").mkdir(parents=True, exist_ok=True)
        base = (f"gen f{n} : X -> X  axiom a{n} : f{n} = f0" for n in range(size))
        (folder / "base.ctheory").write_text("type X\n" + "\n".join(base))
        (folder / "small.ctheory").write_text("type Z  gen z : Z -> Z")
        for n in range(files):
            text = opening.replace("#", str(n)).replace("small", "../small")
            text += f'\nimport "../base.ctheory"  theorem t{n} : f1 = f0 by a1'
            (folder / f"parts/{n}.ctheory").write_text(text)
        main = folder / "main.ctheory"
        main.write_text("\n".join(f'import "parts/{n}.ctheory"' for n in range(files)))
        profile = cProfile.Profile()
        report, _ = profile.runcall(check_files, [str(main if is_imported else folder / "parts")])
        assert report.ok and len(report.results) == files
        return pstats.Stats(profile).total_calls

    calls_for(2, 20)  # imports and caches
    assert calls_for(6, 80) - calls_for(2, 80) < 1.01 * (calls_for(6, 20) - calls_for(2, 20))


def peak_bytes(make, size):
    gc.collect()  # empties the free lists, whose reuse is not traced
    tracemalloc.start()
    try:
        make(size)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def chain_of_lemmas(length):
    boxes = [Diagram.of(Generator(f"f{n}", ("X",), ("X",))) for n in range(length + 1)]
    lemmas = [kernel.assume("a0", boxes[0], boxes[1])]
    for n in range(1, length):
        lemmas.append(kernel.chain(f"t{n}", [lemmas[-1], kernel.assume(f"a{n}", boxes[n], boxes[n + 1])]))
    return lemmas


def many_theories(count):
    return cd.loads("".join(f"type X{n} theory T{n} {{ }}\n" for n in range(count)))


@pytest.mark.parametrize("make", [chain_of_lemmas, many_theories])
def test_memory_is_linear(make):
    make(2)
    assert peak_bytes(make, 800) < 5.5 * peak_bytes(make, 200)


def test_a_long_chain_lists_its_axioms_in_order_of_use():
    lemmas = chain_of_lemmas(3000)
    for index in 1500, 2999, 7:
        assert [axiom.name for axiom in lemmas[index].axioms] == [f"a{n}" for n in range(index + 1)]
    assert len(lemmas[-1].generators) == 3001


CROWD = START + "".join(f"gen p{n}, q{n} : X -> X  axiom a{n} : p{n} = q{n}\n" for n in range(60))


@pytest.mark.parametrize(
    ("axioms", "goal"),
    [
        ("stochastic gen s : X -> X  axiom one : id(X) * discard(X) = discard(X) * id(X)", "s = id"),
        (
            "".join(f"axiom b{n} : h ; p{n} = p{n} ; h  " for n in range(30)) + "axiom one : h ; h = h",
            "h ; h ; h = h",
        ),
    ],
)
def test_auto_finds_an_axiom_that_is_not_among_the_nearest(axioms, goal):
    assert check(f"{CROWD}{axioms}\ntheorem t : {goal} by auto")["t"].axioms == ["one"]


def test_auto_among_many_equations_lists_only_the_axioms_used():
    assert sorted(check(CROWD + "theorem t : p3 ; p40 = q3 ; q40 by auto")["t"].axioms) == ["a3", "a40"]


def test_a_late_lemma_is_proved_alone_without_recursion():
    text = START + "axiom a : h = f0\n" + "".join(f"theorem s{n} : h = f0 by auto\n" for n in range(200))
    theorem = cd.loads(text).scope.equations.meanings["s199"].theorem.get()
    assert [axiom.name for axiom in theorem.axioms] == ["a"]

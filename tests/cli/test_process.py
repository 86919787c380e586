"""What only a whole process can show."""

import os
import signal
import subprocess
import sys

import pytest

from tests.support import CASES, ROOT

COMMAND = [sys.executable, "-m", "causaldiagrams"]
PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "cwd": ROOT, "encoding": "utf-8"}

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals and pseudo-terminals")


def imported_by(*arguments):
    finished = subprocess.run([sys.executable, "-X", "importtime", *COMMAND[1:], *arguments], **PIPES)
    assert finished.returncode in (0, 1)
    return {line.rpartition("|")[2].strip() for line in finished.stderr.splitlines()}


@pytest.mark.parametrize("name", ["laws", "conditionals", "rewriting", "hypotheses", "false"])
def test_proofs_need_neither_numpy_nor_sympy(name):
    modules = imported_by("check", CASES / f"{name}.ctheory")
    assert "lark" in modules
    assert not modules & {"numpy", "sympy"}


def test_numbers_without_parameters_need_no_sympy():
    assert imported_by("check", CASES / "simpson.ctheory") & {"numpy", "sympy"} == {"numpy"}


PROVER, CALCULUS = "causaldiagrams.prover", "causaldiagrams.causal.tactics"
MODELS, LANGUAGE = "causaldiagrams.elaborate.modelling", "causaldiagrams.syntax"
RARELY_NEEDED = {"sympy", "bs4", "jinja2", "rich", "xml", "causaldiagrams.syntax.hints"}


@pytest.mark.parametrize(
    "arguments, needed, spared",
    [
        (["--version"], "click", {LANGUAGE, "causaldiagrams.diagram", "lark", "numpy"}),
        (["check", CASES / "rewriting.ctheory"], PROVER, {CALCULUS, MODELS, "numpy"}),
        (
            ["identify", ROOT / "examples/smoking.dagitty", "P(C | do(S))"],
            LANGUAGE,
            {PROVER, MODELS, "numpy"},
        ),
        (["eval", "NETWORK", "P(A)"], "numpy", {PROVER, MODELS, "causaldiagrams.causal.identification"}),
    ],
    ids=["version", "check", "identify", "eval"],
)
def test_a_command_loads_only_what_it_needs(arguments, needed, spared, tmp_path):
    network = tmp_path / "coin.bif"
    network.write_text("variable A { type discrete [2] {a, b}; } probability (A) { table 0.5, 0.5; }")
    arguments = [network if argument == "NETWORK" else argument for argument in arguments]
    modules = imported_by(*arguments)
    assert needed in modules and not modules & (spared | RARELY_NEEDED)


def test_output_does_not_depend_on_hash_order():
    files = [CASES / f"{name}.ctheory" for name in ("false", "groups", "identification")]
    outputs = {
        subprocess.run(
            [*COMMAND, "check", *files], env={**os.environ, "PYTHONHASHSEED": seed}, **PIPES
        ).stdout
        for seed in "12"
    }
    assert len(outputs) == 1 and "claims" in outputs.pop()


@posix_only
def test_a_closed_pipe_ends_quietly():
    with subprocess.Popen([*COMMAND, "check", CASES / "laws.ctheory"], **PIPES) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait(20)) == ("", 141)


@posix_only
def test_watch_checks_again_and_ctrl_c_ends_it_quietly(tmp_path):
    file = tmp_path / "a.ctheory"
    file.write_text("type X  theorem t : id = id")

    def hear_interrupts():
        signal.signal(signal.SIGINT, signal.default_int_handler)
        signal.alarm(30)

    with subprocess.Popen(
        [*COMMAND, "check", file, "--watch", "--json"], preexec_fn=hear_interrupts, **PIPES
    ) as process:
        assert '"ok": true' in process.stdout.readline()
        file.write_text("type X  theorem t : swap = id * id")
        assert '"refuted"' in process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert (process.stderr.read(), process.wait()) == ("", 130)


@posix_only
@pytest.mark.parametrize("no_color", ["", "1"])
def test_colour_is_for_a_terminal_that_wants_it(no_color):
    reader, terminal = os.openpty()
    command, environment = (
        [*COMMAND, "check", CASES / "rewriting.ctheory"],
        {**os.environ, "NO_COLOR": no_color},
    )
    subprocess.run(command, stdout=terminal, env=environment, cwd=ROOT, check=True)
    assert (b"\x1b[" in os.read(reader, 4096)) == (not no_color)
    assert "\x1b[" not in subprocess.run(command, env=environment, **PIPES).stdout
    os.close(reader)
    os.close(terminal)


@posix_only
def test_a_closed_standard_output_is_no_fault():
    finished = subprocess.run(
        [*COMMAND, "check", CASES / "laws.ctheory"], preexec_fn=lambda: os.close(1), **PIPES
    )
    assert (finished.returncode, finished.stderr) == (0, "")


@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
def test_output_is_utf_8_whatever_the_locale(tmp_path, encoding):
    file = tmp_path / "g.dagitty"
    file.write_text("dag { S -> T -> C  S <-> C }")
    environment = {**os.environ, "PYTHONIOENCODING": encoding}
    assert (
        "Σ" in subprocess.run([*COMMAND, "identify", file, "P(C | do(S))"], env=environment, **PIPES).stdout
    )
    assert "`血`" in subprocess.run([*COMMAND, "identify", file, "P(血)"], env=environment, **PIPES).stderr

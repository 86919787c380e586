"""The `ctheory` command: its help, and how it ends."""

from __future__ import annotations

import atexit
import gc
import io
import os
import sys
from typing import NoReturn

import click

from causaldiagrams import __version__
from causaldiagrams.base.errors import InputError, NotIdentifiable
from causaldiagrams.base.garbage import seldom_collected
from causaldiagrams.cli import checking, editing, exporting, querying, sampling, testing
from causaldiagrams.cli.progress_bar import showing_progress
from causaldiagrams.cli.terminal import BAD_INPUT, DOES_NOT_HOLD, print_error

_INTERRUPTED, _PIPE_CLOSED = 130, 141  # as a shell reports these signals


class _Commands(click.Group):
    def list_commands(self, context: click.Context) -> list[str]:
        return list(self.commands)

    def get_command(self, context: click.Context, name: str) -> click.Command | None:
        if name not in self.commands and os.path.isfile(name) and "." in name:
            context.fail(f"A command comes before the file, as in 'ctheory check {name}'.")
        if name in ("estimate", "fit"):
            context.fail("An estimate comes from 'ctheory eval FILE QUERY --data CSV'.")
        return self.commands.get("normalise" if name == "normalize" else name)

    def invoke(self, context: click.Context) -> None:
        try:
            try:
                with showing_progress():
                    super().invoke(context)
            finally:
                if sys.stdout:
                    sys.stdout.flush()
        except InputError as error:
            print_error(error)
            context.exit(DOES_NOT_HOLD if isinstance(error, NotIdentifiable) else BAD_INPUT)
        except KeyboardInterrupt:
            context.exit(_INTERRUPTED)
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python complains as it exits
            context.exit(_PIPE_CLOSED)


@click.group(
    cls=_Commands,
    commands=[
        *(checking.check, checking.info, checking.normalise, checking.prove),
        *(querying.evaluate, querying.marginals, querying.identify, sampling.sample, testing.test_dag),
        *(exporting.render, exporting.report, exporting.convert, editing.lsp, editing.completion),
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, "-V", "--version", prog_name="ctheory", message="%(prog)s %(version)s")
def ctheory() -> None:
    """Prove, evaluate and draw causal string diagrams.

    FILE is a .ctheory or .chyp file, a network (BIF, XMLBIF, Hugin, GeNIe) or a graph (dagitty, DOT, GML).

    \b
    Examples:
      ctheory check simpson.ctheory
      ctheory eval simpson.ctheory 'P(R | do(T))' --in Second --exact
      ctheory prove groups.ctheory 'inv ; inv = id'
      ctheory identify smoking.dagitty 'P(C | do(S))'
      ctheory render simpson.ctheory adjusted -o adjusted.svg

    Exit status: 0, all holds; 1, a claim does not; 2, bad input or usage.
    """


@seldom_collected()
def main() -> NoReturn:
    atexit.register(gc.freeze)  # there is no need to look for garbage on the way out
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        ctheory.main(prog_name="ctheory")
    except MemoryError:
        print_error(InputError("this needs more memory than there is"))
    except OSError as error:
        print_error(InputError(str(error.strerror or error).lower()))
    except Exception as error:
        if os.environ.get("CTHEORY_DEBUG"):
            raise
        hint = "this is a fault of ctheory; set CTHEORY_DEBUG=1 for a traceback to report"
        print_error(InputError(f"internal error: {error!r}", hint=hint))
    sys.exit(BAD_INPUT)

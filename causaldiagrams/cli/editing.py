"""The commands for editors and shells: `lsp` and `completion`."""

from __future__ import annotations

from importlib.util import find_spec

import click

from causaldiagrams.base.errors import InputError


@click.command(short_help="Run the language server.")
@click.option("--stdio", is_flag=True, expose_value=False, help="Accepted for the editors that pass it.")
def lsp() -> None:
    """Run the language server on standard input and output."""
    if not find_spec("pygls"):
        hint = "in the project's folder, run `pip install '.[lsp]'`"
        raise InputError("the language server needs the extra `lsp`", hint=hint)
    from causaldiagrams.editor.lsp.server import serve

    serve()


@click.command(short_help="Print a script for completion in a shell.")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> None:
    """Print the script that makes SHELL complete commands, options and files.

    \b
    Example:
      eval "$(ctheory completion bash)"
    """
    from click.shell_completion import shell_complete

    root = click.get_current_context().find_root().command
    shell_complete(root, {}, "ctheory", "_CTHEORY_COMPLETE", f"{shell}_source")

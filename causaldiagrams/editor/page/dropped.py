"""What to write so that a text uses a data, network or graph file that its user has opened."""

from __future__ import annotations

import os
from contextlib import suppress

from causaldiagrams.api.dag import effect_query
from causaldiagrams.base.errors import InputError
from causaldiagrams.base.names import quote
from causaldiagrams.causal.dag import Dag
from causaldiagrams.editor.analysis import Analysis
from causaldiagrams.editor.page.messages import Adoption
from causaldiagrams.formats import exchange
from causaldiagrams.formats.files import extension, stem
from causaldiagrams.formats.unread import refuse_unread


def adoption(analysis: Analysis, path: str) -> Adoption:
    """For the file at `path`. If the text already names a file so called, in any folder, it is that one."""
    for wanted in map(os.path.normpath, analysis.inputs):
        if os.path.basename(wanted) == path:
            return {"path": wanted, "statements": "", "is_new_text": False}
    if '"' in path:
        raise InputError(f"a statement cannot name the file `{path}`", hint='rename it without `"`')
    if extension(path) in exchange.TABLES:
        return _of_table(analysis, path)
    if extension(path) not in exchange.READABLE:
        refuse_unread(path)
    found = exchange.read(path)
    name = quote(found.name)
    statements = f'import "{path}" as {name}\n'
    if not isinstance(found, Dag):
        statements += f"\neval P({quote(found.variables[-1])}) in {name}\n"
    elif found.exposures and found.outcomes:
        statements += f"\nidentify {effect_query(found)} in {name}\n"
    return {"path": path, "statements": statements, "is_new_text": True}


def _of_table(analysis: Analysis, path: str) -> Adoption:
    """A model of the latest DAG that the columns fit, or else of none, in a text of its own."""
    scope = analysis.final_scope
    name = quote(scope.objects.unused_name(stem(path)))
    for dag in reversed(list(scope.dags())):
        statement = f'model {name} of {quote(dag.name)} from "{path}"\n'
        if _variables(analysis.path, f"{analysis.text}\n{statement}"):
            return {"path": path, "statements": statement, "is_new_text": False}
    statements = f'model {name} from "{path}"\n'
    if variables := _variables(analysis.path, statements):
        statements += f"\neval P({quote(variables[0])}) in {name}\n"
    return {"path": path, "statements": statements, "is_new_text": True}


def _variables(path: str, text: str) -> list[str]:
    """Those of the model that the text ends with, or none if that cannot be read."""
    trial = Analysis(path, {os.path.realpath(path): text})
    count = len(trial.own_statements)
    before, after = trial.scope_before(count - 1).models, trial.scope_before(count).models
    with suppress(InputError):
        return [v for name, model in after.items() if name not in before for v in model.get().variables]
    return []

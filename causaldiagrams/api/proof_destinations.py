"""What a printed proof has to know of the file that it follows."""

from __future__ import annotations

from causaldiagrams.base.names import quote
from causaldiagrams.causal.dag import Dag
from causaldiagrams.causal.derivations.certificate import ProofDestination
from causaldiagrams.causal.query_diagrams import positivity
from causaldiagrams.elaborate.proofs.premises import Premises
from causaldiagrams.elaborate.scope import Scope, dags_among
from causaldiagrams.formats.ctheory_writer import write_dag


def destination_of(dag: Dag, scope: Scope | None = None) -> ProofDestination:
    """The end of the file that `scope` is of. With none, the proof is a file of its own."""
    scope = scope or Scope()
    objects = scope.objects.meanings
    name = next((name for name in objects if dag in dags_among([objects[name]])), None)
    declaration = ""
    if name is None:
        name = scope.objects.unused_name(dag.name)
        declaration = write_dag(dag, name)
    return ProofDestination(
        quote(name),
        declaration,
        has_positivity=not declaration and positivity(dag) in Premises(scope).supports.values(),
        has_rival=any(other is not dag and other.parents.keys() & dag.observed for other in scope.dags()),
        function=next((v for v in dag.observed if _is_function(dag, v)), ""),
        is_deterministic=dag.is_deterministic,
        equations=scope.equations.meanings,
        is_taken=lambda text: (
            text in dag.parents or any(text in space.meanings for space in scope.namespaces)
        ),
    )


def _is_function(dag: Dag, variable: str) -> bool:
    return dag.is_deterministic(variable) and dag.latent.isdisjoint(dag.parents[variable])

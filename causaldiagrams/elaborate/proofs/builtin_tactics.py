"""The table of the tactics that are cited by name, like an equation. A user's own equation hides one.

To add a tactic, write a function from a `StepGoal` to an `Outcome` in a module of its own, and list it here.
The kernel checks the theorem that it returns, so no tactic is trusted.
"""

from __future__ import annotations

from collections.abc import Callable

from causaldiagrams.elaborate.proofs import causal_tactics
from causaldiagrams.elaborate.proofs.premises import StepGoal
from causaldiagrams.prover.steps import Outcome

PRODUCT = "product"

# The entry for `product` is for queries. Where that fails, it cites the equations that define conditionals.
BUILT_IN_TACTICS: dict[str, Callable[[StepGoal], Outcome]] = {
    PRODUCT: causal_tactics.product,
    "separation": causal_tactics.separation,
    "rule1": causal_tactics.rule,
    "rule2": causal_tactics.rule,
    "rule3": causal_tactics.rule,
    "identify": causal_tactics.identify,
}

TACTIC_NAMES = tuple(BUILT_IN_TACTICS)

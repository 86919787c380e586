"""The table of the tactics that are cited by name, like an equation. A user's own equation hides one.

To add a tactic, write a function from a `StepGoal` to an `Outcome` in a module of its own, and list it here.
The kernel checks the theorem that it returns, so no tactic is trusted.
"""

from __future__ import annotations

from collections.abc import Callable

from causaldiagrams.elaborate.premises import StepGoal
from causaldiagrams.prover.steps import Outcome

PRODUCT = "product"

# `product` is first tried as a citation of the equations that define conditionals. An entry for it here is
# for what else it can do.
BUILT_IN_TACTICS: dict[str, Callable[[StepGoal], Outcome]] = {}

TACTIC_NAMES = tuple(dict.fromkeys([PRODUCT, *BUILT_IN_TACTICS]))

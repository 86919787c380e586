"""d-separation in linear time (Shachter, "Bayes-Ball: The Rational Pastime")."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from causaldiagrams.base.names import quote
from causaldiagrams.causal.dag import Dag

_LONGEST_SHOWN = 40  # variables of one path


class OpenPath(NamedTuple):
    """Variables, and the arrow between each and the next: `->`, `<-` or `<->`."""

    variables: tuple[str, ...]
    arrows: tuple[str, ...]

    @staticmethod
    def through(dag: Dag, variables: Sequence[str]) -> OpenPath:
        """The path along these adjacent variables, with `<->` for each confounder that it passes."""
        kept, arrows = [variables[0]], []
        for before, variable in pairwise(variables):
            if before != kept[-1]:
                arrows.append("<->")
            elif variable in dag.confounders and variable != variables[-1]:
                continue
            else:
                arrows.append("->" if before in dag.parents[variable] else "<-")
            kept.append(variable)
        return OpenPath(tuple(kept), tuple(arrows))

    def __str__(self) -> str:
        steps = [f"{arrow} {quote(to)}" for arrow, to in zip(self.arrows, self.variables[1:], strict=True)]
        if len(steps) > _LONGEST_SHOWN:
            steps[10:-10] = [f"... ({len(steps) - 20:,} more) ..."]
        return " ".join([quote(self.variables[0]), *steps])


def open_path(
    dag: Dag, left: Sequence[str], right: Sequence[str], given: Sequence[str] = ()
) -> OpenPath | None:
    """A shortest path from `left` to `right` that `given` leaves open, or None if it d-separates them.

    A variable that is given is separated from everything, and one on both sides is a path by itself.
    """
    dag.require([*left, *right, *given])
    fixed = set(given)
    opening, wanted = dag.ancestors(given), set(right) - fixed
    # Each visit has a variable, whether it came against an arrow, and the visit that it came from.
    visited = [variable for variable in dict.fromkeys(left) if variable not in fixed]
    rose, came_from = [True] * len(visited), [-1] * len(visited)
    rising, falling = set(visited), set(visited)
    for visit, variable in enumerate(visited):
        if variable in wanted:
            return OpenPath.through(dag, _retraced(visit, visited, came_from))
        passes = variable not in fixed
        turns_up = passes if rose[visit] else variable in opening
        if turns_up:
            for parent in dag.parents[variable]:
                if parent not in rising:
                    rising.add(parent)
                    visited.append(parent)
                    rose.append(True)
                    came_from.append(visit)
        if passes:
            for child in dag.children[variable]:
                if child not in falling:
                    falling.add(child)
                    visited.append(child)
                    rose.append(False)
                    came_from.append(visit)
    return None


def _retraced(visit: int, visited: Sequence[str], came_from: Sequence[int]) -> list[str]:
    variables = []
    while visit >= 0:
        variables.append(visited[visit])
        visit = came_from[visit]
    return variables[::-1]


class Requisite(NamedTuple):
    """The conditions that matter to some targets."""

    causes: set[str]  # only paths that leave these by a child are open, so seeing them is setting them
    evidence: set[str]  # an open path points into each of these


def requisite(
    dag: Dag,
    targets: Iterable[str],
    given: Collection[str],
    intervened: Collection[str] = (),
    is_barren: Callable[[str], bool] = lambda _: False,
) -> Requisite:
    """Which of `given` and `intervened` matter to the distribution of `targets`.

    `is_barren` saves time by telling of variables that are known to have nothing given at or below them.
    """
    rising, falling = set(targets), set()
    stack = [(variable, True) for variable in rising]
    while stack:
        variable, rose = stack.pop()
        if variable in intervened or (not rose and is_barren(variable)):
            continue
        seen = variable in given
        if rose != seen:  # it rises through what is not given, and bounces up off what is
            stack += [(parent, True) for parent in dag.parents[variable] if parent not in rising]
            rising.update(dag.parents[variable])
        if not seen:
            stack += [(child, False) for child in dag.children[variable] if child not in falling]
            falling.update(dag.children[variable])
    evidence = {variable for variable in falling if variable in given}
    return Requisite({v for v in rising if v in given or v in intervened} - evidence, evidence)

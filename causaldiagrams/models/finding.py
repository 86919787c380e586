"""What comes of testing a claim about a model."""

from typing import NamedTuple


class Finding(NamedTuple):
    """Whether a claim holds (None if it is undecided), and why. It is true only if the claim holds."""

    holds: bool | None
    reason: str = ""

    @property
    def verdict(self) -> str:
        return {True: "holds", False: "fails", None: "undecided"}[self.holds]

    def __bool__(self) -> bool:
        return self.holds is True

    def __str__(self) -> str:
        return f"{self.verdict}: {self.reason}" if self.reason else self.verdict


class Qualified(Finding):
    """Its reason narrows the claim, so it is shown even where the verdict is the one expected."""

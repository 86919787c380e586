"""What each name after `by` stands for: an equation, `product`, or `s(t)` for an axiom of full support."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from causaldiagrams import kernel
from causaldiagrams.base.errors import DependsOnError, InputError, did_you_mean
from causaldiagrams.diagram import Conditional, Diagram, conditionals_in
from causaldiagrams.elaborate.declared import Equation
from causaldiagrams.elaborate.proofs.builtin_tactics import PRODUCT, TACTIC_NAMES
from causaldiagrams.elaborate.proofs.cited_instances import CitedInstance, is_instance
from causaldiagrams.elaborate.proofs.premises import Premises
from causaldiagrams.elaborate.results import Remark
from causaldiagrams.elaborate.scope import Scope
from causaldiagrams.elaborate.terms.term_reader import TermReader
from causaldiagrams.prover.almost_sure import without_source
from causaldiagrams.prover.conditionals import product_rules
from causaldiagrams.syntax import tree as s


class CitedLemma(NamedTuple):
    """A citation, looked up. `theorems` lists what it may mean, given the diagrams of its step."""

    syntax: s.Cited
    equation: Equation | None  # which must be proved before it is used
    theorems: Callable[[Sequence[Diagram]], list[kernel.Theorem]]
    lack: str = ""  # why it gives nothing, if that is not for want of a proof
    instance: CitedInstance | None = None

    @property
    def text(self) -> str:
        """How a proof that `auto` finds cites it."""
        is_product = not self.equation and self.syntax.name.text == PRODUCT
        return PRODUCT if is_product else str(self.syntax._replace(backwards=False))

    def fault(self) -> str:
        """Why it gives no theorem."""
        if self.equation and not self.equation.theorem.get():
            instance_fault = self.instance.fault if self.instance else ""
            return instance_fault or f"it cites `{self.equation.name}`, which is not proved"
        return self.lack

    def unused(self) -> Remark:
        """The warning for a step that holds although this gives no theorem."""
        name = self.syntax.name
        if self.equation and not self.equation.theorem.get():
            return Remark(name.place, f"`{self.equation.name}` is not proved, and not needed here")
        return not_needed(name)


def not_needed(name: s.Name) -> Remark:
    return Remark(name.place, f"this step does not need `{name.text}`")


def is_built_in(cited: s.Cited, scope: Scope) -> bool:
    return cited.name.text in TACTIC_NAMES and cited.name.text not in scope.equations.meanings


def look_up(cited: s.Cited, scope: Scope, premises: Premises) -> CitedLemma:
    if is_instance(cited, scope):
        instance = CitedInstance(cited, scope, premises)
        return _of_equation(cited, instance.equation)._replace(instance=instance)
    if is_built_in(cited, scope):
        return _product(cited, scope, premises)
    equation = _equation_named(cited.name, scope)
    if equation.support is not None:
        return _cancellation(cited, equation.support, scope, premises)
    if cited.argument is not None:
        message = f"`{cited.name.text}` is no axiom of full support, so it takes no theorem"
        raise InputError(message, cited.argument.place)
    return _of_equation(cited, equation)


def _of_equation(cited: s.Cited, equation: Equation) -> CitedLemma:
    return CitedLemma(cited, equation, lambda _: list(filter(None, [equation.theorem.get()])))


def _equation_named(name: s.Name, scope: Scope) -> Equation:
    try:
        return scope.equations[name]
    except DependsOnError:
        raise
    except InputError as error:
        error.hint = error.hint or did_you_mean(name.text, TACTIC_NAMES)
        raise


def _product(cited: s.Cited, scope: Scope, premises: Premises) -> CitedLemma:
    if cited.name.text != PRODUCT:
        message = f"`{cited.name.text}` must stand alone after `by`"
        raise InputError(message, cited.name.place, "give it a step of its own")
    if cited.argument is None:
        lack = "`product` finds no conditional in this step"
        return CitedLemma(cited, None, lambda sides: product_rules(_conditionals(sides)), lack)
    term = TermReader(scope, premises.dag).diagram(cited.argument)
    named = [box for box in term.normal.boxes if isinstance(box, Conditional)]
    if not named:
        hint = "a conditional has `given` or `|`, as in `P(Y | X)`"
        raise InputError("`product` takes a conditional, and this has none", cited.argument.place, hint)
    return CitedLemma(cited, None, lambda _: product_rules(dict.fromkeys(named)))


def _conditionals(sides: Sequence[Diagram]) -> list[Conditional]:
    """Those that show in the diagrams, and then those just inside them, which one use brings out."""
    outer = [box for side in sides for box in side.normal.boxes if isinstance(box, Conditional)]
    return list(dict.fromkeys([*outer, *reversed(conditionals_in(outer))]))


def _cancellation(cited: s.Cited, support: kernel.Support, scope: Scope, premises: Premises) -> CitedLemma:
    axiom, argument = cited.name.text, cited.argument
    if not isinstance(argument, s.Name):
        message = f"`{axiom}` is an axiom of full support, and needs the name of a theorem to act on"
        raise InputError(message, cited.name.place, f"write `{axiom}(t)`, for a theorem `t` that has `under`")
    inner = look_up(s.Cited(argument, backwards=False), scope, premises)

    def theorems(sides: Sequence[Diagram]) -> list[kernel.Theorem]:
        name = f"{axiom}({argument.text})"
        return [
            found for each in inner.theorems(sides) if (found := without_source(each, axiom, support, name))
        ]

    lack = f"`{argument.text}` does not hold under a term to which `{axiom}` gives full support"
    return CitedLemma(cited, inner.equation, theorems, lack)

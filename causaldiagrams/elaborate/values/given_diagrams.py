"""The value of a diagram that was built in Python, whose boxes no scope has checked."""

from __future__ import annotations

from causaldiagrams.base.errors import NOWHERE, InputError
from causaldiagrams.diagram import Builder, Diagram, Generator, Label, Mechanism, show_arrow
from causaldiagrams.elaborate.scope import Scope
from causaldiagrams.elaborate.values.evaluation import evaluate
from causaldiagrams.elaborate.values.model_choice import ModelChoice
from causaldiagrams.elaborate.values.questions import interval_of
from causaldiagrams.models.value import Value
from causaldiagrams.syntax import tree as s


def value_of_diagram(
    diagram: Diagram, within: s.Name | None, scope: Scope, exact: bool, level: float | None = None
) -> Value:
    builder = Builder(diagram.dom)
    outputs = diagram.fold(builder.inputs, lambda box, inputs: builder.add(_declared(box, scope), inputs))
    declared = builder.finish(outputs)
    on_boxes = {wire for box in declared.boxes for wire in box.dom + box.cod}
    for wire in sorted(set(declared.dom) - on_boxes):
        if scope.wires([s.Name(wire, NOWHERE)]) != (wire,):
            raise InputError(f"`{wire}` is the name of several wires in the file, but of one in the diagram")
    model = ModelChoice(within, scope).for_terms([declared])
    return interval_of(evaluate(declared, model, exact), declared, model, level)


def _declared(box: Label, scope: Scope) -> Label:
    """The generator that the box stands for. It must obey every law that the box does."""
    if isinstance(box, Mechanism):
        return box
    generator = scope.terms.meanings.get(box.name)
    if not isinstance(generator, Generator):
        raise InputError(f"the diagram has a box `{box.name}`, which is not a generator of the file")
    if (generator.dom, generator.cod) != (box.dom, box.cod) or generator.kind < box.kind:
        raise InputError(f"`{box.name}` is {_show(box)} in the diagram, but {_show(generator)} in the file")
    return generator


def _show(box: Label) -> str:
    return f"a {box.kind.name.lower()} `{show_arrow(box.dom, box.cod)}`"

from causaldiagrams.causal.inferential import connection
from causaldiagrams.causal.named_diagrams import conditional
from causaldiagrams.diagram import Diagram, Generator, Kind
from tests.causal.graphs import dag_of


def box(dom, cod, kind):
    return Diagram.of(Generator("f", tuple(dom), tuple(cod), kind))


def test_a_conditional_is_inferential_exactly_from_an_ancestor():
    dag = dag_of("A->B A->C B->D C->D C->E")
    for source in dag.variables:
        for target in dag.variables:
            is_inferential = connection(conditional(dag, [target], [source])) is not None
            assert is_inferential == (source in dag.ancestors(target))


def test_the_witness_gives_positions():
    assert connection(Diagram.discard("A") @ box("", "C", Kind.FREE) @ Diagram.identity("B")) == (1, 1)


def test_a_shared_state_connects_unless_it_is_a_deterministic_constant():
    def compared_with(state):
        wires = Diagram.identity("X") @ (state >> Diagram.copy("X"))
        return wires >> box("XX", "", Kind.FREE) @ Diagram.identity("X")

    constant = box("", "Y", Kind.DETERMINISTIC)
    assert connection(compared_with(box("", "X", Kind.STOCHASTIC))) == (0, 0)
    assert connection(compared_with(constant >> box("Y", "X", Kind.STOCHASTIC))) == (0, 0)
    assert connection(compared_with(constant >> box("Y", "X", Kind.DETERMINISTIC))) is None

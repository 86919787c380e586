"""The symbol table: what each name of a file stands for, and which axioms are in force."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias, cast

from causaldiagrams.base import limits
from causaldiagrams.base.errors import InputError, placed
from causaldiagrams.base.ledger import Ledger
from causaldiagrams.base.names import quote
from causaldiagrams.base.wording import counted, plural, with_article
from causaldiagrams.causal.dag import Dag
from causaldiagrams.diagram import Diagram, Generator, Kind, Type, labels_within
from causaldiagrams.elaborate.declared import Declared, Equation
from causaldiagrams.elaborate.namespace import Namespace
from causaldiagrams.elaborate.sorts import Sort, Space
from causaldiagrams.elaborate.styles import StyleSheet
from causaldiagrams.kernel import Signature
from causaldiagrams.syntax.tree import Name, Names, Term

if TYPE_CHECKING:
    from causaldiagrams.instruments.instrument import Instrument
    from causaldiagrams.models.model import Model
    from causaldiagrams.models.morphism import Morphism

NamedTerm: TypeAlias = "Generator | Diagram | Definition"
Object: TypeAlias = (
    "Dag | Declared[Model] | Declared[Instrument] | Declared[Morphism] | Declared[TheoryBlock]"
)

_SMALL_LET_BOXES = 1_000  # a larger `let` is not expanded just to see what conditionals it has
SMALL_LET, SUPPORT, _WIRE_TYPE = ("let",), ("support",), ("wire",)  # tags that no name or label equals


class Definition(NamedTuple):
    """A `let` with parameters. Its body is read afresh at each use, in the `scope` of the `let`."""

    parameters: tuple[str, ...]
    body: Term
    scope: Scope

    @property
    def listed_parameters(self) -> str:
        return f"({', '.join(map(quote, self.parameters))})"

    def misused(self, name: Name, given: int) -> InputError:
        message = (
            f"`{name.text}` takes {counted(len(self.parameters), 'term')}, but is given {given or 'none'}"
        )
        return InputError(message, name.place, f"write `{quote(name.text)}{self.listed_parameters}`")


class Scope:
    """The name spaces, and the axioms in force."""

    def __init__(self) -> None:
        self.types = Namespace[Type]("type", _type_tags)
        self.terms: Namespace[NamedTerm] = Namespace("generator or `let`", _term_tags)
        # The `let`s that `use` and the library give. A file's own name hides one.
        self.gained_lets: Namespace[NamedTerm] = Namespace("`let`", _term_tags)
        self.equations: Namespace[Equation] = Namespace("axiom or theorem", _equation_tags)
        self.objects: Namespace[Object] = Namespace("DAG or model", _object_tags)
        self.axioms: Ledger[Equation] = Ledger(_equation_tags)
        self.postulates = Ledger[Equation]()  # those in scope, as `THEORY.name`
        self.signature = Signature()  # the kernel's own record of the generators and axioms
        self.models: Ledger[Declared[Model]] = Ledger(model_tags)  # those among the objects
        self.parameters = Ledger[None]()  # of any model
        self.styles = StyleSheet()  # shared with every copy, so a later style reaches an earlier picture
        self.hiding_errors = 0  # how many errors so far may have hidden an axiom or a postulate
        self.wires_read = 0  # towards the limit on a whole file
        self._adopted: set[Scope] = set()

    @property
    def may_lack_axioms(self) -> bool:
        """If so, nothing is refuted."""
        return self.hiding_errors > 0

    @property
    def namespaces(self) -> tuple[Namespace[Any], ...]:
        return self.terms, self.equations, self.objects, self.types, self.gained_lets

    def namespace(self, space: Space) -> Namespace[Any]:
        namespace: Namespace[Any] = getattr(self, space.value)
        return namespace

    def term(self, name: str) -> NamedTerm | None:
        own = self.terms.meanings.get(name)
        return self.gained_lets.meanings.get(name) if own is None else own

    def assume(self, axioms: Iterable[Equation]) -> None:
        for axiom in axioms:
            self.axioms.add(axiom.name, axiom)
            if axiom.support is None:
                self.signature.add_axiom(axiom.name, axiom.lhs, axiom.rhs)
            else:
                self.signature.add_support(axiom.name, axiom.support)

    def add_postulate(self, equation: Equation, in_force: bool = True) -> None:
        """A postulate that is not `in_force` cannot be used in a proof, but still prevents refutations."""
        assert equation.postulate
        key = equation.postulate.name
        while self.postulates.get(key, equation).postulate != equation.postulate:
            key += "'"  # a theory may hold another of its own name
        self.postulates.add(key, equation)
        if in_force:
            self.signature.add_postulate(equation.postulate)

    def declare_object(self, name: Name, sort: Sort, meaning: Object) -> None:
        """The mechanisms of its DAG become generators, unless that DAG is declared already."""
        dag = dag_behind(meaning)
        known = dag and self.objects.meanings.get(dag.name)
        self.objects.declare(name, sort, meaning)
        if sort is Sort.MODEL:
            self.models.add(name.text, self.model(name))
        if dag and dag is not known:
            self.signature.declare(map(dag.mechanism, dag.variables))

    def declare_parameters(self, names: Iterable[str]) -> None:
        for name in names:
            self.parameters.add(name, None)

    def copy(self) -> Scope:
        copied = Scope.__new__(Scope)
        vars(copied).update(vars(self))
        copied.types, copied.terms = self.types.copy(), self.terms.copy()
        copied.equations, copied.objects = self.equations.copy(), self.objects.copy()
        copied.gained_lets, copied.postulates = self.gained_lets.copy(), self.postulates.fork()
        copied.axioms, copied.parameters = self.axioms.fork(), self.parameters.fork()
        copied.signature, copied.models = self.signature.fork(), self.models.fork()
        copied.wires_read, copied._adopted = 0, set()
        return copied

    def adopt(self, other: Scope, is_library: bool = False) -> None:
        """Take in an imported file. The `let`s of the library give way to a file's own names."""
        if other in self._adopted:
            return
        self.signature.include(other.signature)
        self.types.adopt(other.types)
        (self.gained_lets if is_library else self.terms).adopt(other.terms)
        self.gained_lets.adopt(other.gained_lets)
        self.equations.adopt(other.equations)
        self.objects.adopt(other.objects)
        self.models.adopt(other.models)
        self.axioms.adopt(other.axioms)
        for postulate in other.postulates.values():
            self.add_postulate(postulate, in_force=False)  # the signature has those that are
        self.parameters.adopt(other.parameters)
        self.styles.adopt(other.styles)
        self.hiding_errors += other.hiding_errors
        self._adopted.add(other)

    def wires(self, names: Names) -> Type:
        """The wires of a type as written, with abbreviations expanded."""
        factors = [self.types[name] for name in names]
        width = sum(map(len, factors))
        limits.require(width, limits.TYPE_WIDTH, "wires in one type")
        self.wires_read += width
        return tuple([wire for factor in factors for wire in factor])

    def wire_types(self) -> Iterator[str]:
        """The types that are no abbreviations."""
        return self.types.meanings.tagged(_WIRE_TYPE)

    def find(self, name: Name, *sorts: Sort) -> Object:
        """The DAG, model, instrument, morphism or theory of that name, if it is of one of these sorts."""
        wanted = " or ".join(sorts)
        if name.text not in self.objects.meanings:
            raise self.objects.unknown(name, wanted)
        sort = self.objects.declarations[name.text].sort
        if sort not in sorts:
            message = f"expected {with_article(wanted)}, but `{name.text}` is {with_article(sort)}"
            raise InputError(message, name.place)
        return self.objects.meanings[name.text]

    def dag(self, name: Name) -> Dag:
        """The DAG of that name. A model's name also stands for its DAG."""
        dag = dag_behind(self.find(name, Sort.DAG, Sort.MODEL))
        if dag is None:
            raise InputError(f"the model `{name.text}` has no DAG", name.place)
        return dag

    def model(self, name: Name) -> Declared[Model]:
        return cast("Declared[Model]", self.find(name, Sort.MODEL))

    def instrument(self, name: Name) -> Declared[Instrument]:
        return cast("Declared[Instrument]", self.find(name, Sort.INSTRUMENT))

    def morphism(self, name: Name) -> Declared[Morphism]:
        return cast("Declared[Morphism]", self.find(name, Sort.MORPHISM))

    def theory(self, name: Name) -> TheoryBlock:
        return cast("Declared[TheoryBlock]", self.find(name, Sort.THEORY)).get()

    def dag_with(self, variables: Names, chosen: Dag | None) -> Dag:
        """The `chosen` DAG, which must have these variables, or else the only one that has them."""
        if chosen is None:
            return self.only_dag(variables)
        require_variables(chosen, variables)
        return chosen

    def only_dag(self, variables: Names) -> Dag:
        """The one DAG that has all these variables."""
        rarest = min((name.text for name in variables), key=self.objects.meanings.count, default=None)
        fitting = [dag for dag in self.dags(rarest) if all(name.text in dag.parents for name in variables)]
        if len(fitting) == 1:
            return fitting[0]
        listed, place = ", ".join(dict.fromkeys(name.text for name in variables)), variables[0].place
        if fitting:
            names = " and ".join(f"`{dag.name}`" for dag in fitting)
            raise InputError(f"the DAGs {names} each have {listed}", place, say_which(fitting[0].name))
        for name in variables:
            if name.text in self.types.broken or name.text not in self.types.meanings:
                raise self.types.unknown(name, "variable")
        raise InputError(f"no DAG has the {plural(len(variables), 'variable')} {listed}", place)

    def dags(self, variable: str | None = None) -> Iterator[Dag]:
        """All the DAGs, or those that have a variable."""
        return tagged_dags(self.objects.meanings, variable)

    def dag_of_all_models(self) -> Dag | None:
        """The DAG of every model, if they all have the same one."""
        dag = next((model.dag for model in self.models.values()), None)
        return dag if self.objects.meanings.count(("model of", dag)) == len(self.models) else None


class TheoryBlock:
    """What a `theory` declares between its braces."""

    def __init__(self, inner: Scope, outer: Scope) -> None:
        self.scope = inner
        self.types = [name for name, wires in inner.types.meanings.own().items() if wires == (name,)]
        self.generators = {
            name: term for name, term in inner.terms.meanings.own().items() if isinstance(term, Generator)
        }
        self.dags = list(dags_among(inner.objects.meanings.own().values()))
        self.axioms = {name: axiom for name, axiom in inner.axioms.own().items() if axiom.support is None}
        self.equations = [
            equation
            for name, equation in inner.equations.meanings.own().items()
            if inner.equations.declarations[name].sort is not Sort.REFUTE and equation.support is None
        ]
        has_broken_names = bool(inner.types.broken.own() or inner.terms.broken.own())
        self.is_broken = has_broken_names or inner.hiding_errors > outer.hiding_errors


def inhabited_by(term: NamedTerm) -> set[str]:
    """The types that a total generator inhabits: they cannot be empty unless one of its inputs is."""
    if isinstance(term, Generator) and term.kind is not Kind.FREE:
        return set(term.cod).difference(term.dom)
    return set()


def _type_tags(name: str, wires: Type) -> Iterable[Hashable]:
    return [_WIRE_TYPE] if wires == (name,) else []


def _term_tags(_: str, term: NamedTerm) -> Iterable[Hashable]:
    is_small_let = isinstance(term, Diagram) and term.size[0] <= _SMALL_LET_BOXES
    return [SMALL_LET] if is_small_let else inhabited_by(term)


def _equation_tags(_: str, equation: Equation) -> Iterable[Hashable]:
    """An equation is found under each of its generators, or under None if it has none."""
    tags: list[Hashable] = [*labels_within([*equation.lhs.boxes, *equation.rhs.boxes])] or [None]
    return tags if equation.support is None else [*tags, SUPPORT]


def _object_tags(_: str, found: Object) -> Iterator[Hashable]:
    """What an object is found under.

    A DAG, or a network that brings one: None, `("DAG", name)` and each variable. Anything that has a DAG:
    `("mechanism", variable)` for each variable. A model of a DAG: `("model of", dag)`.
    """
    for dag in dags_among([found]):
        yield from (None, ("DAG", dag.name), *dag.parents)
    if its_dag := dag_behind(found):
        yield from (("mechanism", variable) for variable in its_dag.variables)
        if its_dag is not found:
            yield "model of", its_dag


def model_tags(_: str, declared: Declared[Model]) -> Iterator[Hashable]:
    """A model is found under its variables, parameters and generators. Asking for these builds it."""
    from causaldiagrams.models.axioms import with_values

    model = declared.get()
    yield from (("variable", variable) for variable in model.variables)
    yield from (("parameter", parameter) for parameter in model.parameters)
    yield from with_values(model)


def tagged_dags(objects: Ledger[Object], tag: str | tuple[str, str] | None) -> Iterator[Dag]:
    """The DAGs that have a variable, those of a name `("DAG", name)`, or for None all."""
    return dags_among(map(objects.__getitem__, objects.tagged(tag)))


def say_which(name: str) -> str:
    return f"say which: `in {name}` in a file, `--in {name}` in a command"


def dag_behind(found: Object) -> Dag | None:
    """A DAG itself, or that of a model."""
    return found if isinstance(found, Dag) else found.dag


def dags_among(objects: Iterable[Object]) -> Iterator[Dag]:
    """The DAGs declared as such or imported with a network."""
    for found in objects:
        if isinstance(found, Dag):
            yield found
        elif found.brings_dag and found.dag:
            yield found.dag


def require_distinct(names: Names, role: str) -> None:
    seen = set()
    for name in names:
        if name.text in seen:
            raise InputError(f"`{name.text}` is listed twice as {role}", name.place)
        seen.add(name.text)


def require_variables(dag: Dag, names: Names) -> None:
    for name in names:
        if name.text not in dag.parents:
            with placed(name.place):
                dag.require([name.text])

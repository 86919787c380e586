"""Random files of theories, instances, postulates, imports and conditionals, with their meaning in matrices.

Each scope keeps the random models that meet all its assumptions, in which whatever it proves must hold.
"""

from itertools import count
from typing import NamedTuple

import numpy as np

KINDS = ["free", "stochastic", "deterministic"]
PRELUDE = "let inverse(p, f) = diagram () { x = p()  y = f(x)  return x given y }\n"
MODELS = 24

# A term is a tuple of an operation and its parts. It is a state of one type, or a map from it to itself.
SPELLING = {
    "then": "({0} ; {1})",
    "beside": "({0} * {1})",
    "id": "id({T})",
    "always": "(discard({T}) ; {0})",
    "weighed": "(copy({T}) ; id({T}) * ({0} ; discard({T})))",
    "inverse": "inverse({0}, {1})",
    "equal": " : {0} = {1}",
    "under": " under {0} : {1} = {2}",
    "function": " : {0} ; copy({T}) = copy({T}) ; {0} * {0}",
    "total": " : {0} ; discard({T}) = discard({T})",
    "balanced": " : {0} ; copy({T}) ; id({T}) * {0} = {0} ; copy({T}) ; {0} * id({T})",
    "full": " : full({0})",
}


def spelt(term, wires):
    operation, *parts = term
    if operation == "box":
        return parts[0]
    types = wires.split(" * ") if operation == "beside" else [wires] * len(parts)
    return SPELLING[operation].format(*map(spelt, parts, types), T=wires)


def substituted(term, terms):
    if term[0] == "box":
        return terms.get(term[1], term)
    return term[0], *[substituted(part, terms) for part in term[1:]]


def can_be_read(term, boxes, in_conditional=False):
    if term[0] == "box":
        return not (in_conditional and boxes[term[1]][1] == "free")
    return all(can_be_read(part, boxes, in_conditional or term[0] == "inverse") for part in term[1:])


def value(term, wires, model):
    """A matrix or, of an equation, whether it holds. A conditional is uniform where it is open."""
    operation, *parts = term
    if operation == "box":
        return model[parts[0]]
    if operation == "beside":
        return np.kron(
            *[value(part, wire, model) for part, wire in zip(parts, wires.split(" * "), strict=True)]
        )
    size = np.prod([model[wire] for wire in wires.split(" * ")])
    a, b, c = [*[value(part, wires, model) for part in parts], None, None, None][:3]

    def same(left, right):
        if model.get("in Rel"):
            left, right = left > 0, right > 0
        return bool(np.abs(left * 1.0 - right).max(initial=0) < 1e-9)

    match operation:
        case "then":
            return a @ b
        case "id":
            return np.eye(size)
        case "always":
            return np.repeat(a, size, axis=0)
        case "weighed":
            return np.diag(a.sum(axis=1))
        case "inverse":
            joint = (a.T * b).T
            return np.array([row / row.sum() if row.any() else np.ones(size) / size for row in joint])
        case "equal":
            return same(a, b)
        case "under":
            return same(a.T * b, a.T * c)
        case "function":
            return same(a[:, :, None] * np.eye(size), a[:, :, None] * a[:, None, :])
        case "total":
            return same(a.sum(axis=1), np.ones(size))
        case "balanced":
            return same(a[:, :, None] * a, a[:, None, :] * a.T)
        case "full":
            return bool(a.all())


class Claim(NamedTuple):
    equation: tuple
    wires: str
    models: list
    axioms: list  # each with its type
    has_postulate: bool


class Block:
    """The top of a file, or a theory."""

    def __init__(self, outer=None):
        self.boxes = dict(outer.boxes) if outer else {}  # each with its type, kind, and whether it is a state
        self.models = [dict(model) for model in outer.models] if outer else [{} for _ in range(MODELS)]
        self.axioms = list(outer.axioms) if outer else []
        self.equations = list(outer.equations) if outer else []  # each with its name and type
        self.theories = list(outer.theories) if outer else []
        self.has_postulate = bool(outer and outer.has_postulate)
        self.depth = outer.depth + 1 if outer else 0


class Theory(NamedTuple):
    name: str
    wires: str
    owns_type: bool
    boxes: dict
    axioms: list
    theorems: list


class RandomFile:
    def __init__(self, rng):
        self.rng, self.numbers, self.claims = rng, count(), {}
        self.types = {}  # of each box
        top = Block()
        self.pieces = [PRELUDE + self.declare(top, "X", True) + self.declare(top, "Y", True)]
        self.pieces += [self.statement(top, rng.choice("XXXY")) for _ in range(9)]

    def write(self, folder):
        """The start goes in a file of its own, which may be imported by two routes."""
        cut = self.rng.randrange(len(self.pieces))
        (folder / "start.ctheory").write_text("".join(self.pieces[:cut]))
        (folder / "again.ctheory").write_text('import "start.ctheory"')
        names = self.rng.choice([["start"], ["again"], ["again", "start"]])
        imports = "".join(f'import "{name}.ctheory"\n' for name in names)
        (folder / "main.ctheory").write_text(imports + "".join(self.pieces[cut:]))
        return folder / "main.ctheory"

    def name(self, stem):
        return f"{stem}{next(self.numbers)}"

    def declare(self, block, wires, is_new):
        rng, text = self.rng, f"type {wires}\n" * is_new
        for model in block.models if is_new else ():
            model[wires] = rng.choice([2, 2, 3])
        for is_state, kinds in (True, KINDS[1:2]), (False, KINDS[1:]), (False, KINDS):
            name, kind = self.name("p" if is_state else "f"), rng.choice(kinds)
            block.boxes[name], self.types[name] = (wires, kind, is_state), wires
            text += f"{kind} gen {name} : {'()' if is_state else wires} -> {wires}\n"
            for model in block.models:
                model[name] = self.matrix(kind, 1 if is_state else model[wires], model[wires])
        return text

    def matrix(self, kind, height, width):
        """Few entries and repeated rows, so that many equations happen to hold."""
        rng = self.rng

        def row():
            weights = np.eye(width)[rng.randrange(width)]
            if kind != "deterministic":
                weights = weights + rng.choice([0, 1, np.eye(width)[rng.randrange(width)]])
            return weights if kind == "free" and rng.random() < 0.4 else weights / weights.sum()

        return np.array([row()] * height if rng.random() < 0.25 else [row() for _ in range(height)])

    def term(self, block, wires, is_state=False, depth=2, kinds=KINDS):
        rng = self.rng
        if " * " in wires:
            return "beside", *[
                self.term(block, each, is_state, depth - 1, kinds) for each in wires.split(" * ")
            ]

        def part(is_state=False, kinds=kinds):
            return self.term(block, wires, is_state, depth - 1, kinds)

        if depth <= 0 or rng.random() < 0.55:
            fitting = [(wires, kind, is_state) for kind in kinds]
            return "box", rng.choice([name for name, its in block.boxes.items() if its in fitting])
        if is_state or rng.random() < 0.4:
            return "then", part(is_state), part()
        total = KINDS[1:]
        return rng.choice(
            [
                ("id",),
                ("always", part(True)),
                ("weighed", part()),
                ("inverse", part(True, total), part(kinds=total)),
            ]
        )

    def equation(self, block, wires, is_axiom=False):
        p, a, b = self.term(block, wires, True), self.term(block, wires), self.term(block, wires)
        return self.rng.choice(
            [
                ("equal", a, b),
                ("equal", ("then", a, a), a),
                ("equal", ("then", a, b), ("then", b, a)),
                ("equal", ("then", p, a), p),
                ("under", p, a, b),
                (self.rng.choice(["function", "total", "balanced"]), a),
                *[("full", p)] * is_axiom,
            ]
        )

    def statement(self, block, wires):
        makers = [self.axiom, self.consequence, self.consequence, self.postulate]
        makers += [self.theory] * 2 * (block.depth < 2) + [self.instance] * 5 * bool(block.theories)
        return self.rng.choice(makers)(block, wires)

    def axiom(self, block, wires, equation=None):
        """Nothing, if it would leave too few models."""
        for each in [equation] if equation else [self.equation(block, wires, True) for _ in range(4)]:
            models = [model for model in block.models if value(each, wires, model)]
            if len(models) >= min(3, len(block.models)):
                block.models, name = models, self.name("a")
                block.axioms.append((each, wires))
                block.equations.append((name, each, wires))
                return f"axiom {name}{spelt(each, wires)}\n"
        return ""

    def theorem(self, block, wires, equation, tactic):
        name = self.name("t")
        self.claims[name] = Claim(equation, wires, list(block.models), [*block.axioms], block.has_postulate)
        block.equations.append((name, equation, wires))
        return f"theorem {name}{spelt(equation, wires)} by {tactic}\n"

    def consequence(self, block, wires):
        """Of an earlier equation or the product rule, or else something near to one."""
        rng, p, a = self.rng, *[self.term(block, wires, each, kinds=KINDS[1:]) for each in (True, False)]
        back, pushed = ("then", a, ("inverse", p, a)), ("then", p, a)
        options = [
            (("equal", ("then", p, back), p), "product"),
            (("under", pushed, ("then", ("inverse", p, a), a), ("id",)), "auto"),
            (self.equation(block, wires), "auto"),
        ]
        supports = [name for name, equation, _ in block.equations if equation[0] == "full"]
        for name, (form, *parts), its_wires in block.equations[-4:]:
            if its_wires == wires and form != "full":
                options.append(((form, *parts), name))
                if form in ("equal", "under"):
                    *source, left, right = parts
                    after = ("then", left, a), ("then", right, a)
                    options += [((form, *source, *after), name), (("equal", *after), "auto")]
                if form == "under":
                    options += [(("equal", left, right), f"{support}({name})") for support in supports]
        return self.theorem(block, wires, *rng.choice(options))

    def theory(self, outer, wires):
        block, name, owns_type = Block(outer), self.name("T"), self.rng.random() < 0.7
        wires = self.name("A") if owns_type else wires
        block.models = [dict(self.rng.choice(outer.models)) for _ in range(MODELS)]
        text = self.declare(block, wires, owns_type) + self.axiom(block, wires)
        text += "".join(self.statement(block, wires) for _ in range(3))
        own = block.equations[len(outer.equations) :]
        boxes = {box: its for box, its in block.boxes.items() if box not in outer.boxes}
        axioms, theorems = ([each for each in own if each[0][0] == stem] for stem in "at")
        outer.theories.append(Theory(name, wires, owns_type, boxes, axioms, theorems))
        return f"theory {name} {{\n{text}}}\n"

    def postulate(self, block, wires):
        """One that is true of all stochastic matrices, or of all if a term outside it has full support."""
        name, u, v = self.name("T"), ("box", self.name("u")), ("box", self.name("v"))
        if owns_type := self.rng.random() < 0.4:
            wires, boxes = self.name("A"), [u]
            hypothesis, law = ("equal", ("then", u, u), u), ("balanced", u)
        else:
            p, boxes = self.term(block, wires, True), [u, v]
            hypothesis, law = ("under", p, u, v), ("equal", u, v)
            models = [model for model in block.models if value(("full", p), wires, model)]
            if not models:
                return ""
            block.models = models
        block.has_postulate = True
        kinds = {box: (wires, "stochastic", False) for _, box in boxes}
        block.theories.append(
            Theory(name, wires, owns_type, kinds, [("given", hypothesis, wires)], [("law", law, wires)])
        )
        return (
            f"theory {name} {{ {f'type {wires}' * owns_type}\n"
            f"stochastic gen {', '.join(kinds)} : {wires} -> {wires}\n"
            f"axiom given{spelt(hypothesis, wires)}\npostulate law{spelt(law, wires)} }}\n"
        )

    def instance(self, block, wires):
        """Its hypotheses are assumed where they can be, but not always, and its kinds may be wrong."""
        rng = self.rng
        theory = rng.choice(block.theories[-2:])
        wires = rng.choice([wires] * 4 + [f"{wires} * Y"]) if theory.owns_type else theory.wires
        terms = {
            box: self.term(block, wires, is_state, 1, KINDS[kind != "free" and rng.random() < 0.93 :])
            for box, (_, kind, is_state) in theory.boxes.items()
        }
        text = ""
        for name, (_, kind, _) in theory.boxes.items():
            if kind == "deterministic" and rng.random() < 0.7:
                text += self.axiom(block, wires, ("function", terms[name]))

        def here(equations):
            return [
                (name, substituted(equation, terms), wires)
                for name, equation, its_wires in equations
                if its_wires == theory.wires and can_be_read(substituted(equation, terms), block.boxes)
            ]

        for _, equation, _ in here(theory.axioms):
            text += self.axiom(block, wires, equation) if rng.random() < 0.8 else ""
        spellings = {box: spelt(term, wires) for box, term in terms.items()}
        if rng.random() < 0.5:
            alias, cite = theory.name, f"({', '.join(f'{box} = {term}' for box, term in spellings.items())})"
        else:
            alias, cite = self.name("U"), ""
            lines = [f"type {theory.wires} = {wires}"] * theory.owns_type
            lines += [f"let {box} = {term} by auto" for box, term in spellings.items()]
            lines += [f"axiom {name} by auto" for name, equation, _ in theory.axioms if equation[0] != "full"]
            text += f"use {theory.name} as {alias} {{ {'  '.join(lines)} }}\n"
        for name, equation, _ in here(theory.theorems):
            text += self.theorem(block, wires, equation, f"{alias}.{name}{cite}")
        return text

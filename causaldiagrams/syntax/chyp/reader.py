"""Chyp's statements. Its imports are expanded here, for a module may be read into several name spaces."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

from lark import Lark, ParseTree, Token, UnexpectedInput, UnexpectedToken
from lark.tree import Branch

from causaldiagrams.base import limits
from causaldiagrams.base.errors import InputError, Place, did_you_mean, placed
from causaldiagrams.base.grammars import load_parser
from causaldiagrams.formats.files import read_text
from causaldiagrams.syntax import tree as s
from causaldiagrams.syntax.chyp.definitions import Definitions
from causaldiagrams.syntax.chyp.term_reader import ChypTerm, ChypTerms, Module
from causaldiagrams.syntax.chyp.wires import read_wires
from causaldiagrams.syntax.parser import Parsed, WholeWords
from causaldiagrams.syntax.syntax_errors import explain

_TACTICS = ("refl", "rule", "simp")
_UNREAD = {
    **dict.fromkeys(("theorem", "lemma", "proposition"), "write it as `rewrite name : f = g by rule`"),
    "family": "declare each member with `gen`",
}
_UNKNOWN = s.Unreadable("import", ())  # after an error, nothing is refuted and no missing name is blamed


@cache
def _parser() -> Lark:
    return load_parser("chyp", "start", postlex=WholeWords())


def parse_chyp(text: str, file: str) -> Parsed:
    reader = _Reader()
    reader.read(text, Module(file, ""))
    return reader.parsed


class _Reader:
    def __init__(self) -> None:
        self.parsed = Parsed({}, [], [])
        self.terms = ChypTerms(self.emit)
        self.definitions = Definitions()
        self.rules: dict[str, tuple[s.Term, s.Term]] = {}
        self.reading: list[str] = []
        self.modules: set[Module] = set()

    def emit(self, statement: s.Statement, place: Place) -> None:
        self.parsed.statements.append(s.Located(statement, place, ""))

    def fail(self, error: InputError, place: Place) -> None:
        self.parsed.errors.append(error.at(place))
        self.emit(_UNKNOWN, place)

    def read(self, text: str, module: Module) -> None:
        self.parsed.sources[module.file] = text
        try:
            statements: list[Any] = _parser().parse(text).children
        except UnexpectedInput as error:
            again = _parser().parse_interactive(text)
            self.fail(_unread(error, module) or explain(error, text, module.file, again), Place(module.file))
            return
        self.terms.typed |= any(any(gen.find_data("wire")) for gen in statements if gen.data == "gen")
        self.reading.append(os.path.realpath(module.file))
        for statement in statements:
            word, *parts = statement.children
            try:
                getattr(self, f"_{word}")(module, module.place(word), *parts)  # `_gen`, `_let` and so on
            except InputError as error:
                self.fail(error, module.place(word))
        self.reading.pop()

    def _gen(self, module: Module, place: Place, token: Token, inputs: ParseTree, outputs: ParseTree) -> None:
        name, dom, cod = module.name(token), read_wires(inputs), read_wires(outputs)
        if name.text not in self.terms.named:
            self.terms.declare_generator(name, dom, cod, place)
            return
        known = self.terms.named[name.text]  # it stands for the generator, if it has these types
        types = known.types().settled()
        if types != (dom, cod):
            is_same_arity = known.arity == (len(dom), len(cod))
            shown = [" * ".join(side) or "None" for side in types] if is_same_arity else known.arity
            raise InputError(f"`{name.text}` is already a term {shown[0]} -> {shown[1]}", name.place)

    def _let(self, module: Module, place: Place, token: Token, tree: Branch[Token]) -> None:
        self._abbreviate(module.name(token), self.terms.read(tree, module), place)

    def _abbreviate(self, name: s.Name, term: ChypTerm, place: Place) -> None:
        if name.text in self.terms.named:
            raise InputError(f"`{name.text}` is already declared", name.place)
        (settled,) = self.terms.settle(term)
        self.emit(s.Let(name, settled.syntax), place)
        self.terms.named[name.text] = term
        self.definitions.abbreviate(name.text, settled.syntax)

    def _def(self, module: Module, place: Place, token: Token, tree: Branch[Token]) -> None:
        name, body = module.name(token), self.terms.read(tree, module)
        if name.text not in self.terms.named:
            self.terms.declare_generator(name, *body.types().settled(), place)
        self._axiom(name._replace(text=f"{name.text}_def"), self.terms.refer(name), body, place)

    def _rule(
        self,
        module: Module,
        place: Place,
        token: Token,
        left: Branch[Token],
        sign: Token,
        right: Branch[Token],
    ) -> None:
        _require_equation(sign, module)
        self._axiom(module.name(token), self.terms.read(left, module), self.terms.read(right, module), place)

    def _axiom(self, name: s.Name, left: ChypTerm, right: ChypTerm, place: Place) -> None:
        lhs, rhs = (side.syntax for side in self.terms.settle(left, right))
        self.emit(s.Axiom(name, None, lhs, rhs), place)
        self._remember(name.text, lhs, rhs)

    def _remember(self, rule: str, lhs: s.Term, rhs: s.Term) -> None:
        if rule not in self.rules:
            self.rules[rule] = lhs, rhs
            if rule.endswith("_def"):  # Chyp knows a definition by its name alone
                self.definitions.define(rule, lhs, rhs)

    def _rewrite(
        self, module: Module, place: Place, converse: Token | None, token: Token, *trees: Any
    ) -> None:
        if converse:
            raise InputError("one-way rules are not supported, so no rule has a converse to prove")
        name, written = module.name(token), [step.children for step in trees[1:]]
        stated = [trees[0], *(tree for _, tree, _ in written if tree != "?")]
        settled = iter(self.terms.settle(*(self.terms.read(tree, module) for tree in stated)))
        terms, steps = [next(settled).syntax], []
        for sign, tree, by in written:
            _require_equation(sign, module)
            hole = module.place(tree) if tree == "?" else None
            terms.append(terms[-1] if hole else next(settled).syntax)
            tactic = self._tactic(by, module, terms[-2:]) if by else None
            steps.append(s.Step(None if hole else terms[-1], tactic, module.place(sign), hole))
        self.emit(s.Theorem(name, None, terms[0], steps or [s.Step(None, None, place)]), place)
        self.rules.setdefault(name.text, (terms[0], terms[-1]))

    def _tactic(self, tree: Any, module: Module, sides: Sequence[s.Term]) -> s.Tactic | None:
        place = module.place(tree.children[0])
        called: Any = tree.children[1:-1] if tree.data == "called_tactic" else ("rule", tree.children[1])
        word, *arguments = called
        if word not in _TACTICS:
            hint = did_you_mean(word, _TACTICS) or "Chyp has `refl`, `rule` and `simp`"
            raise InputError(f"unknown tactic `{word}`", module.place(word), hint)
        flags, cited = [], []
        for sign, token in (argument.children for argument in arguments):
            if sign == "+" and (word, token) != ("simp", "nodefs"):
                raise InputError(f"`{word}` has no flag `+{token}`", module.place(token))
            if sign == "+":
                flags.append(token)
            elif token != "refl":
                cited.append(s.Cited(module.name(token), backwards=sign == "-"))
        if word != "simp" and len(arguments) != (1 if word == "rule" else 0):
            raise InputError(f"`{word}` takes {'one rule' if word == 'rule' else 'no rules'}", place)
        if word == "simp" and not flags:
            cited = self._with_definitions(cited, sides, place)
        return s.Tactic("simp" if word == "simp" else "rules", cited, place, place) if cited else None

    def _with_definitions(self, cited: list[s.Cited], sides: Sequence[s.Term], place: Place) -> list[s.Cited]:
        """Chyp's `simp` unfolds each `def`, in the terms and in the side of each rule that it matches."""
        rules = [rule for rule in cited if not self.definitions.unfolds(rule.name.text)]
        rules += [s.Cited(s.Name(name, place), backwards=False) for name in self.definitions.others]
        terms = [*sides, *(side for rule in rules for side in self.rules.get(rule.name.text, ()))]
        unfolding = {name for term in terms for name in self.definitions.unfold(term).rules}
        return [*_citing(unfolding, place), *(self._unfolding(rule, place) for rule in rules)]

    def _unfolding(self, rule: s.Cited, place: Place) -> s.Cited:
        """The rule or, if its side has a `def` in it, a lemma that starts from that side unfolded."""
        if rule.name.text not in self.rules:
            return rule
        lhs, rhs = self.rules[rule.name.text]
        if rule.backwards:
            lhs, rhs = rhs, lhs
        unfolded = self.definitions.unfold(lhs)
        if not unfolded.rules:
            return rule
        limits.require(
            unfolded.size, limits.CHYP_UNFOLDED, "boxes and wires in a rule with each `def` unfolded"
        )
        suffix = f"{'.back' if rule.backwards else ''}.unfolded{self.definitions.revision or ''}"
        name = rule.name._replace(text=rule.name.text + suffix)
        if name.text not in self.rules:
            fold = s.Step(lhs, s.Tactic("simp", _citing(unfolded.rules, place), place, place), place)
            apply = s.Step(rhs, s.Tactic("rules", [rule], place, place), place)
            self.emit(s.Theorem(name, None, unfolded.syntax, [fold, apply]), place)
            self.rules[name.text] = unfolded.syntax, rhs
        return s.Cited(name, backwards=False)

    def _show(self, module: Module, place: Place, token: Token) -> None:
        name = module.name(token)
        if token != "refl" and name.text not in self.rules:
            raise InputError(f"unknown rule `{token}`", name.place, did_you_mean(name.text, self.rules))

    def _import(self, module: Module, place: Place, token: Token, space: Token | None, *aliases: Any) -> None:
        file = os.path.join(os.path.dirname(module.file), *token.split(".")) + ".chyp"
        imported = Module(file, f"{module.prefix}{space}." if space else module.prefix)
        if os.path.realpath(file) in self.reading:
            raise InputError(f"these imports go round in a cycle, back to `{file}`", module.place(token))
        limits.require(len(self.reading), limits.IMPORT_DEPTH, "imports inside one another")
        limits.require(len(self.modules), limits.CHYP_MODULES, "imports of Chyp's modules")
        for alias, tree in (alias.children for alias in aliases):
            name = s.Name(imported.prefix + alias, module.place(alias))
            self._abbreviate(name, self.terms.read(tree, module), place)
        if imported not in self.modules:
            self.modules.add(imported)
            with placed(module.place(token)):
                self.read(read_text(file), imported)


def _citing(rules: Iterable[str], place: Place) -> list[s.Cited]:
    return [s.Cited(s.Name(name, place), backwards=False) for name in sorted(rules)]


def _unread(error: UnexpectedInput, module: Module) -> InputError | None:
    if not isinstance(error, UnexpectedToken) or (word := error.token) not in _UNREAD:
        return None
    return InputError(f"Chyp's `{word}` is not supported", module.place(word), _UNREAD[word])


def _require_equation(sign: Token, module: Module) -> None:
    if sign not in ("=", "=="):
        hint = "every rule here is an equation, which may be used either way round"
        raise InputError(f"one-way rules (`{sign}`) are not supported", module.place(sign), hint)

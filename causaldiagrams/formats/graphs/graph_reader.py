"""DAGs from dagitty's text and Graphviz's DOT."""

from __future__ import annotations

import re
from collections import Counter
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from lark import Token, Transformer, UnexpectedCharacters, UnexpectedToken

from causaldiagrams.base import limits
from causaldiagrams.base.errors import InputError, Place, did_you_mean, placed
from causaldiagrams.base.grammars import load_parser
from causaldiagrams.causal.dag import Dag
from causaldiagrams.formats.files import place_at, read_text
from causaldiagrams.formats.graphs.attributed_graph import Attribute, AttributedGraph, Attributes, FileEdge

_GAP = r"(?:\s++|(?://|#)[^\n]*+|/\*.*?\*/)*+"
_HEADER = re.compile(
    rf"{_GAP}(?:strict\b{_GAP})?(?:digraph|graph|p?dag|mag|pag)\b\s*+(?!-[->@]|<-|[\[;])",
    re.IGNORECASE | re.DOTALL,
)
_OLD_VARIABLE = re.compile(r"(\S+)\s+([0-9EOAUS]+)(?:\s+@(\S*))?")


def read_graph(path: str | Path, name: str) -> Dag:
    """Any of the graph languages, whatever the file's extension says."""
    file, text = str(path), read_text(path)
    graph = AttributedGraph(partial(place_at, file, text))
    with placed(Place(file)):
        if _HEADER.match(text):
            _parse(file, text, "graph", graph)
        else:
            _read_without_header(file, text, graph)
        return graph.dag(name)


def _read_without_header(file: str, text: str, graph: AttributedGraph) -> None:
    from causaldiagrams.formats.graphs.gml import GML_START, read_gml

    if GML_START.match(text):
        read_gml(text, graph)
    elif _OLD_VARIABLE.fullmatch(text.lstrip().partition("\n")[0].strip()):
        _read_old_dagitty(text, graph)
    elif re.search("->|<-", text):  # R's dagitty takes the statements without `dag { }` around them
        _parse(file, text, "bare_graph", graph)
    else:
        raise InputError("expected a graph, which starts with `dag {`, `digraph {` or `graph [`")


class _Subgraph:
    """What is between a pair of braces. One with a name can be opened again, inside the same parent."""

    def __init__(self) -> None:
        self.stretches: list[range] = []  # of the variables mentioned
        self.size = 0
        self.defaults: dict[str, Attributes] = {"node": {}, "edge": {}}  # those that it sets itself
        self.named: dict[str, _Subgraph] = {}


class _Scope(NamedTuple):
    subgraph: _Subgraph
    first_mention: int
    defaults: dict[str, Attributes]  # with those inherited


_End = list[Token] | _Subgraph  # one end of an edge


class _Builder(Transformer[Token, Any]):
    """Fills a graph while the text is parsed, since DOT's defaults apply in the order written."""

    def __init__(self, graph: AttributedGraph) -> None:
        super().__init__()
        self._graph = graph
        self._dot = self._strict = False
        self._mentions: list[str] = []
        self._scopes = [_Scope(_Subgraph(), 0, {"node": {}, "edge": {}})]
        self._edge_numbers: dict[tuple[object, ...], int] = {}  # of the edges that can be stated again
        self._edge_count = 0

    def header(self, tokens: list[Token]) -> None:
        strict, kind = tokens[0], tokens[1].lower()
        if kind in ("mag", "pag"):
            raise self._error(f"this is a {kind.upper()}, whose edges do not mean what a DAG's do", tokens[1])
        self._dot = self._graph.y_runs_up = kind.endswith("graph")
        self._strict = self._dot and strict is not None

    def open(self, names: list[Token | None]) -> None:
        outer, subgraph = self._scopes[-1], _Subgraph()
        if names and names[0] is not None:
            subgraph = outer.subgraph.named.setdefault(str(names[0]), subgraph)
        defaults = {kind: outer.defaults[kind] | own for kind, own in subgraph.defaults.items()}
        self._scopes.append(_Scope(subgraph, len(self._mentions), defaults))

    def group(self, _: list[object]) -> _Subgraph:
        subgraph, first_mention, _defaults = self._scopes.pop()
        if stretch := range(first_mention, len(self._mentions)):
            subgraph.stretches.append(stretch)
            subgraph.size += len(stretch)
        return subgraph

    def end(self, groups: list[_Subgraph]) -> _End:
        return groups[0]

    def nodes(self, tokens: list[Token]) -> _End:
        return tokens

    def node(self, tokens: list[Token]) -> Token:
        token = tokens[0]  # the others name a port
        if token.type == "WORD" and token.lower() in (("graph", "node", "edge") if self._dot else ("graph",)):
            return token.update(type="KEYWORD")
        name = self._graph.name(str(token), token.start_pos or 0)
        self._graph.nodes.setdefault(name, self._scopes[-1].defaults["node"])
        self._mentions.append(name)
        return token if token == name else token.update(value=name)

    def statement(self, parts: list[Any]) -> None:
        given: Attributes = {}
        while isinstance(parts[-1], dict):
            given = parts.pop() | given
        *earlier, last = [parts] if self._dot else self._split_at_commas(parts, bool(given))
        for chain in earlier:
            self._state(chain, {})
        self._state(last, given)

    def option(self, pair: list[Token]) -> None:
        self._graph.refuse_marks(dict([self.attribute(pair)]), "a graph")

    def attributes(self, pairs: list[tuple[str, Attribute]]) -> Attributes:
        return dict(pairs)

    def attribute(self, pair: list[Token]) -> tuple[str, Attribute]:
        key, value = pair
        return str(key), Attribute(None if value is None else str(value), key.start_pos or 0)

    def string(self, pieces: list[Token]) -> Token:
        return pieces[0].update(value="".join(map(_unquoted, pieces)))

    def _split_at_commas(self, parts: list[Any], has_attributes: bool) -> list[list[Any]]:
        """In dagitty a comma ends a statement. A name that it leaves on its own was meant as in DOT."""
        chains: list[list[Any]] = [[]]
        for part in parts:
            if isinstance(part, list):
                chains[-1].append(part[:1])
                chains += [[[token]] for token in part[1:]]
            else:
                chains[-1].append(part)
        if len(chains) > 1 and (len(parts) > 1 or has_attributes):
            mentions = Counter(token for part in parts if isinstance(part, list) for token in part)
            for chain in chains[:-1] if has_attributes else chains:
                if len(chain) == 1 and mentions[token := chain[0][0]] == 1:
                    message = f"in dagitty a comma ends a statement, which leaves `{token}` on its own"
                    raise self._error(
                        message, token, "write several variables as `{A B}`, and part statements with `;`"
                    )
        return chains

    def _state(self, chain: list[Any], given: Attributes) -> None:
        first, scope = chain[0], self._scopes[-1]
        if len(chain) > 1:
            for left, sign, right in zip(chain[::2], chain[1::2], chain[2::2], strict=False):
                self._connect(left, sign, right, given)
        elif isinstance(first, _Subgraph) and self._dot:
            self._graph.refuse_marks(given, "a subgraph, where Graphviz ignores it")
        elif isinstance(first, list) and len(first) == 1 and first[0].type == "KEYWORD":
            if (kind := first[0].lower()) == "graph":
                self._graph.refuse_marks(given, "a graph")
            else:
                scope.defaults[kind] = scope.defaults[kind] | given
                scope.subgraph.defaults[kind].update(given)
        elif given:
            for name in self._members(first):
                self._graph.nodes[name] = self._graph.nodes[name] | given

    def _members(self, end: _End) -> list[str]:
        if isinstance(end, _Subgraph):
            return list(dict.fromkeys(self._mentions[at] for stretch in end.stretches for at in stretch))
        for token in end:
            if token.type == "KEYWORD":
                raise self._error(f"`{token}` is a keyword here", token, "put a name like this in quotes")
        return list(map(str, end))

    def _connect(self, left: _End, sign: Token, right: _End, given: Attributes) -> None:
        attributes, edges = self._scopes[-1].defaults["edge"] | given, self._graph.edges
        two_headed = sign == "<->" or ("dir" in attributes and attributes["dir"].value == "both")
        pairs = _size(left) * _size(right)
        self._edge_count += pairs * (2 if two_headed else 1)  # a hidden cause has two edges
        limits.require(self._edge_count, limits.EDGES, "edges in one graph")
        key = given["key"].value if "key" in given and not self._strict else None
        for first, second in product(self._members(left), self._members(right)) if pairs else ():
            number = len(edges)
            if self._strict or key is not None:
                ends = frozenset([first, second]) if sign == "--" else (first, second)
                number = self._edge_numbers.setdefault((ends, str(sign), key), number)
            if number < len(edges):
                edges[number] = edges[number]._replace(attributes=edges[number].attributes | given)
            else:
                edges.append(FileEdge(first, str(sign), second, attributes, sign.start_pos or 0))

    def _error(self, message: str, token: Token, hint: str | None = None) -> InputError:
        place = self._graph.locate(token.start_pos or 0)
        return InputError(message, place._replace(length=len(token) or 1), hint)


def _size(end: _End) -> int:
    return end.size if isinstance(end, _Subgraph) else len(end)


def _unquoted(piece: Token) -> str:
    if piece.type == "HTML":
        return piece[1:-1]
    unescaped = {'\\"': '"', "\\\n": ""}
    return re.sub(r"(?s)\\.", lambda pair: unescaped.get(pair[0], pair[0]), piece[1:-1])


def _parse(file: str, text: str, start: str, graph: AttributedGraph) -> None:
    parser = load_parser("graph", start, transformer=_Builder(graph))
    try:
        parser.parse(text)
    except UnexpectedCharacters as error:
        hint = "a name with signs in it goes between a pair of double quotes"
        raise InputError(
            f"`{error.char}` cannot stand here", Place(file, error.line, error.column), hint
        ) from None
    except UnexpectedToken as error:
        ended = error.token.type == "$END"
        message = (
            "the file ends before the graph does" if ended else f"`{error.token[:40]}` cannot stand here"
        )
        raise InputError(message, Place(file, error.line, error.column)) from None


def _read_old_dagitty(text: str, graph: AttributedGraph) -> None:
    """A line `NAME ROLE @x,y` for each variable, an empty line, and then lines `PARENT CHILD CHILD ...`."""
    variables_done = False
    edges: dict[tuple[str, str], FileEdge] = {}
    for found in re.finditer("^.*", text, re.MULTILINE):
        line, offset = found[0].strip(), found.start()
        if not line:
            variables_done = bool(graph.nodes)
        elif variables_done:
            names = [graph.name(unquote(word), offset) for word in line.split() if word[0] != "@"]
            for name in names:
                if name not in graph.nodes:
                    raise graph.error(f"`{name}` is not declared", offset, did_you_mean(name, graph.nodes))
            for child in names[1:]:
                if (child, names[0]) in edges:  # an arrow each way stands for `<->`
                    edges[child, names[0]] = FileEdge(child, "<->", names[0], {}, offset)
                else:
                    edges.setdefault((names[0], child), FileEdge(names[0], "->", child, {}, offset))
        elif variable := _OLD_VARIABLE.fullmatch(line):
            roles = {role: Attribute(None, offset) for role in variable[2] if role.isalpha()}
            position = {"pos": Attribute(variable[3] or "", offset)}
            graph.nodes[graph.name(unquote(variable[1]), offset)] = roles | position
        else:
            raise graph.error("expected a variable and its role, such as `Smoking E @0.1,0.5`", offset)
    graph.edges += edges.values()

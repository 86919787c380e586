"""What a file says of a variable's causal role. Where a format has no word for it, it is a property."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache

from causaldiagrams.base.errors import InputError
from causaldiagrams.causal.dag import Dag
from causaldiagrams.diagram import Kind

LATENT, DETERMINISTIC, SELECTED = "latent", "deterministic", "selected"
EXPOSURE, OUTCOME, ADJUSTED = "exposure", "outcome", "adjusted"
MARKS = (LATENT, DETERMINISTIC, SELECTED, EXPOSURE, OUTCOME, ADJUSTED)
OBSERVED = "observed"  # DoWhy's word
DOWHY_LATENT = "Unobserved Confounders"  # DoWhy's graphs give their hidden variable this label, and no mark

_WORDS = {mark: mark for mark in MARKS} | {"unobserved": LATENT, OBSERVED: LATENT}
# With a value these are something else: in DOT, `target` is a link's window.
_DAGITTY_FLAGS = {
    **dict.fromkeys(["l", "u"], LATENT),
    **dict.fromkeys(["e", "source"], EXPOSURE),
    **dict.fromkeys(["o", "target"], OUTCOME),
    "a": ADJUSTED,
    "s": SELECTED,
}
_ROLE_KEYS = ("role", "status", "type")
_MISTAKEN = {word: word for word in _WORDS} | {
    **dict.fromkeys(["hidden", "unmeasured", "unobservable"], LATENT),
    **dict.fromkeys(["measured", "observable"], OBSERVED),
    **dict.fromkeys(["selection"], SELECTED),
    **dict.fromkeys(["treatment"], EXPOSURE),
    **dict.fromkeys(["conditioned", "controlled", "adjustment"], ADJUSTED),
}
_TRUTH = dict.fromkeys(["true", "yes", "1", "1.0"], True) | dict.fromkeys(["false", "no", "0", "0.0"], False)


@lru_cache(maxsize=1024)
def read_mark(key: str, value: str | None) -> str | None:
    """The mark that an attribute sets, if any. A flag has no value. A near miss is an error."""
    word, text = key.lower(), "true" if value is None else value.strip().lower()
    truth = _TRUTH.get(text)
    if not text:  # how Graphviz writes an attribute that is not set
        return None
    if word in _WORDS:
        if truth is None:
            raise InputError(f"`{key}` is true or false, not `{text[:40]}`")
        return _WORDS[word] if truth != (word == OBSERVED) else None
    if word in _DAGITTY_FLAGS:
        return _DAGITTY_FLAGS[word] if text == "true" else None
    if word in _ROLE_KEYS and text in _WORDS:
        return read_mark(text, None)
    meant = None if truth is None else _meant(word)
    if meant and truth != (meant == OBSERVED):
        raise InputError(f"`{key}` is not a mark", hint=f"did you mean `{meant}`?")
    if value is None:
        raise InputError(f"`{key}` is not a mark", hint=f"the marks are {', '.join(MARKS)}")
    return None


def is_meant_as_mark(key: str, value: str | None) -> bool:
    """Whether an attribute is a flag, or a mark with any value but the one that unsets it."""
    if value is None:
        return True
    word = key.lower()
    return word in _WORDS and bool(value) and _TRUTH.get(value.lower()) != (word == OBSERVED)


def marks_of(dag: Dag) -> dict[str, list[str]]:
    """The marks of each variable."""
    deterministic = dag.variables if dag.kind == Kind.DETERMINISTIC else dag.deterministic
    marked = dag.latent, deterministic, dag.selected, dag.exposures, dag.outcomes, dag.adjusted
    marks: dict[str, list[str]] = {variable: [] for variable in dag.variables}
    for mark, variables in zip(MARKS, marked, strict=True):
        for variable in variables:
            marks[variable].append(mark)
    return marks


def marked_dag(
    name: str,
    parents: Mapping[str, Sequence[str]],
    marks: Mapping[str, Collection[str]],
    confounded: Iterable[tuple[str, str]] = (),
) -> Dag:
    having = {mark: [variable for variable in marks if mark in marks[variable]] for mark in MARKS}
    dag = Dag(
        name,
        parents,
        having[LATENT],
        confounded,
        deterministic=having[DETERMINISTIC],
        selected=having[SELECTED],
    )
    dag.exposures, dag.outcomes, dag.adjusted = having[EXPOSURE], having[OUTCOME], having[ADJUSTED]
    return dag


def _meant(word: str) -> str | None:
    from difflib import get_close_matches

    near = get_close_matches(word, _MISTAKEN, n=1, cutoff=0.8)
    return _MISTAKEN[near[0]] if near else None

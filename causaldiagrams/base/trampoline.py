"""Recursion that does not use Python's stack, for inputs of any depth."""

from collections.abc import Callable, Generator, Sequence
from typing import Any, TypeAlias, TypeVar

T = TypeVar("T")

# A recursive function written as a generator: `result = yield call(...)` stands for the recursive call.
Recursive: TypeAlias = Generator[Any, Any, T]


def trampoline(call: Recursive[T]) -> T:
    """Run `call` to its result. An exception leaves at once, past any `try` in the callers."""
    stack: list[Recursive[Any]] = [call]
    result: Any = None
    while stack:
        try:
            stack.append(stack[-1].send(result))
            result = None
        except StopIteration as finished:
            stack.pop()
            result = finished.value
    return result  # type: ignore[no-any-return]


def post_order(roots: Sequence[T], children: Callable[[T], Sequence[T]]) -> list[T]:
    """Each node of an acyclic graph once, after its children, from left to right."""
    finished: dict[T, None] = {}
    stack = [(node, False) for node in reversed(roots)]
    while stack:
        node, is_expanded = stack.pop()
        if is_expanded:
            finished[node] = None
        elif node not in finished:
            stack += [(node, True), *[(child, False) for child in reversed(children(node))]]
    return list(finished)

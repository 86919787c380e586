"""Recursion that does not use Python's stack, for inputs of any depth."""

from collections.abc import Generator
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

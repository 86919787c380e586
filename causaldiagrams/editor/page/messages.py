"""What a page is sent. `editors/web/src/messages.ts` has the same shapes. Offsets count UTF-16 units."""

from __future__ import annotations

from typing import Literal, NotRequired, TypeAlias, TypedDict

Tone: TypeAlias = Literal["good", "bad", "pending", "plain"]
Span: TypeAlias = tuple[int, int, str]  # from, to, and what is there or is to be put there


class TextChange(TypedDict):
    edits: list[Span]
    cursor: int  # in the text before the edits


class TextBlock(TypedDict):
    """Only the content of a `table` is markup."""

    kind: Literal["prose", "code", "table"]
    content: str


class FigureBlock(TypedDict):
    kind: Literal["figure"]
    content: str  # `svg` elements
    number: int  # by which to ask for it as a file


class ButtonBlock(TypedDict):
    kind: Literal["button"]
    content: str
    change: TextChange


class NextStep(TypedDict):
    by: str
    term: str
    picture: str
    finishes: bool
    change: TextChange


class OffersBlock(TypedDict):
    kind: Literal["offers"]
    offers: list[NextStep]
    has_more: bool


Block: TypeAlias = TextBlock | FigureBlock | ButtonBlock | OffersBlock


class Card(TypedDict):
    title: str
    blocks: list[Block]
    verdict: NotRequired[str]
    tone: NotRequired[Tone]


class CursorView(TypedDict):
    line: int  # of the statement
    cards: list[Card]
    is_broken: bool
    is_pending: bool
    search: str  # what the button that searches should say, if there is anything to search for


class Underline(TypedDict):
    start: int
    end: int
    severity: str
    message: str


class Verdicts(TypedDict):
    problems: list[Underline]
    claims: list[tuple[int, Tone, str]]  # where each starts, and its verdict
    summary: str
    tone: Tone


class Suggestions(TypedDict):
    start: int
    options: list[tuple[str, str, str, str | None]]  # what to match, what to write, its sort, a detail


class SearchAnswer(TypedDict):
    change: TextChange | None
    message: str


class Adoption(TypedDict):
    """Where a dropped file belongs, and the statements that use it: for the open text, or for a new one."""

    path: str
    statements: str
    is_new_text: bool

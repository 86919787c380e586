/** What the page and its worker say. The answers are those of `causaldiagrams/editor/page/messages.py`. */

export type Tone = "good" | "bad" | "pending" | "plain";
export type Span = [from: number, to: number, text: string];

export interface TextChange {
  edits: Span[];
  cursor: number;
}

export interface NextStep {
  by: string;
  term: string;
  picture: string;
  finishes: boolean;
  change: TextChange;
}

export type Block =
  | { kind: "prose" | "code" | "table"; content: string }
  | { kind: "figure"; content: string; number: number }
  | { kind: "button"; content: string; change: TextChange }
  | { kind: "offers"; offers: NextStep[]; has_more: boolean };

export interface Card {
  title: string;
  blocks: Block[];
  verdict?: string;
  tone?: Tone;
}

export interface CursorView {
  line: number;
  cards: Card[];
  is_broken: boolean;
  is_pending: boolean;
  search: string;
}

export interface Verdicts {
  problems: { start: number; end: number; severity: "error" | "warning"; message: string }[];
  claims: [start: number, tone: Tone, verdict: string][];
  summary: string;
  tone: Tone;
}

export interface Suggestions {
  start: number;
  options: [label: string, text: string, sort: string, detail: string | null][];
}

/** The methods of `PageSession`: their arguments and answers. An answer of null means "interrupted". */
export interface Methods {
  view: [{ at: number; may_check: boolean }, CursorView | null];
  details: [{ at: number; most_offers: number }, Card[] | null];
  search: [{ at: number }, { change: TextChange | null; message: string } | null];
  check: [{ round_number: number | null }, Verdicts];
  colours: [object, Span[]];
  complete: [{ at: number }, Suggestions];
  download: [{ number: number; suffix: string }, Uint8Array<ArrayBuffer>];
  adopt: [{ file: string }, { path: string; statements: string; is_new_text: boolean }];
  inputs: [object, string[]];
}

export interface Source {
  path: string;
  text: string;
}

export type Files = [path: string, content: string | Uint8Array][];

export type ToWorker = { request: string } | { files: Files } | { interrupt: true };

export type News = { loading: string; fraction?: number } | { stage: string } | { verdicts: Verdicts };

export type FromWorker = News | { value: unknown } | { error: string } | { crash: string };

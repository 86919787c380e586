/** The text, in CodeMirror. Its colours, problems and completions all come from Python. */

import {
  acceptCompletion,
  autocompletion,
  type CompletionContext,
  closeBrackets,
  closeBracketsKeymap,
  completionKeymap,
  selectedCompletion,
} from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, isolateHistory } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { lintKeymap, openLintPanel, setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { EditorState, RangeSet, type RangeValue, StateEffect, StateField } from "@codemirror/state";
import {
  Decoration,
  EditorView,
  GutterMarker,
  gutter,
  highlightActiveLine,
  keymap,
  lineNumbers,
  placeholder,
} from "@codemirror/view";
import { element } from "./dom.ts";
import type { Source, Span, Suggestions, TextChange, Tone, Verdicts } from "./messages.ts";

export interface EditorListener {
  edited(text: string): void;
  moved(): void;
  complete(at: number): Promise<Suggestions>;
}

const SIGNS: Record<Tone, string> = { good: "✓", bad: "✗", pending: "…", plain: "" };

class VerdictMarker extends GutterMarker {
  constructor(
    private readonly tone: Tone,
    private readonly verdict: string,
  ) {
    super();
  }

  override toDOM(): Node {
    return element("span", { className: this.tone, title: this.verdict }, SIGNS[this.tone]);
  }
}

/** Ranges that move with the text until new ones are set. */
function movingRanges<T extends RangeValue>() {
  const set = StateEffect.define<RangeSet<T>>();
  const field = StateField.define<RangeSet<T>>({
    create: () => RangeSet.empty,
    update: (ranges, { effects, changes }) =>
      effects.find((effect) => effect.is(set))?.value ?? ranges.map(changes),
  });
  return { set, field };
}

/** After a word that is whole, Enter ends the line. */
function wouldAddText(state: EditorState): boolean {
  const { head } = state.selection.main;
  const chosen = selectedCompletion(state)?.label ?? "";
  return !state.sliceDoc(state.doc.lineAt(head).from, head).endsWith(chosen);
}

const colours = movingRanges<Decoration>();
const markers = movingRanges<GutterMarker>();

export class Editor {
  /** A new object after each change, so an answer is current only if it is about this very one. */
  source: Source = { path: "", text: "" };
  private readonly view: EditorView;

  constructor(
    parent: HTMLElement,
    private readonly listener: EditorListener,
  ) {
    this.view = new EditorView({ parent });
  }

  get cursor(): number {
    return this.view.state.selection.main.head;
  }

  open({ path, text }: Source): void {
    this.view.setState(EditorState.create({ doc: text, extensions: this.extensions() }));
    this.view.dispatch({ effects: EditorView.scrollIntoView(0) });
    this.source = { path, text: this.view.state.doc.toString() };
  }

  rename(path: string): void {
    if (path !== this.source.path) this.source = { path, text: this.source.text };
  }

  focus(): void {
    this.view.focus();
  }

  /** Does nothing if the text is no longer that which the change was made for. */
  apply({ edits, cursor }: TextChange, madeFor: Source): void {
    if (madeFor !== this.source) return;
    const changes = this.view.state.changes(edits.map(([from, to, insert]) => ({ from, to, insert })));
    // The cursor stays on the `=` of the step that is still open, which ends the text put in its place.
    const isReplaced = edits.some(([from, to]) => from <= cursor && cursor < to);
    const anchor = changes.mapPos(isReplaced ? cursor + 1 : cursor, 1);
    this.view.dispatch({
      changes,
      selection: { anchor },
      scrollIntoView: true,
      annotations: isolateHistory.of("full"),
    });
  }

  append(statements: string): void {
    const end = this.source.text.length;
    this.apply({ edits: [[end, end, `\n${statements}`]], cursor: end }, this.source);
  }

  listProblems(): void {
    openLintPanel(this.view);
  }

  showColours(spans: Span[]): void {
    const ranges = spans
      .filter(([from, to, sort]) => from < to && sort !== "word")
      .map(([from, to, sort]) => Decoration.mark({ class: `token-${sort}` }).range(from, to));
    this.view.dispatch({ effects: colours.set.of(RangeSet.of(ranges, true)) });
  }

  showVerdicts({ problems, claims }: Verdicts): void {
    const { state } = this.view;
    const found = problems.map(({ start, end, severity, message }) => ({
      from: start,
      to: end,
      severity,
      message,
    }));
    const signs = claims.map(([at, tone, verdict]) =>
      new VerdictMarker(tone, verdict).range(state.doc.lineAt(at).from),
    );
    this.view.dispatch(setDiagnostics(state, found), { effects: markers.set.of(RangeSet.of(signs, true)) });
  }

  private async complete(context: CompletionContext) {
    if (!context.explicit && !context.matchBefore(/(\p{L}[\p{L}\p{N}_'.]*|\bby )$/u)) return null;
    const { start, options } = await this.listener.complete(context.pos);
    return {
      from: start,
      options: options.map(([label, apply, sort, detail]) => ({ label, apply, detail: detail ?? sort })),
      validFor: /^[\p{L}\p{N}_']*$/u,
    };
  }

  private extensions() {
    return [
      lineNumbers(),
      gutter({ class: "verdicts", markers: (view) => view.state.field(markers.field) }),
      history(),
      highlightActiveLine(),
      bracketMatching(),
      closeBrackets(),
      placeholder("dag G { X -> Y }"),
      autocompletion({ override: [(context) => this.complete(context)], icons: false, defaultKeymap: false }),
      keymap.of([
        { key: "Tab", run: acceptCompletion },
        { key: "Enter", run: (view) => wouldAddText(view.state) && acceptCompletion(view) },
        ...completionKeymap.filter(({ key }) => key !== "Enter"),
        ...closeBracketsKeymap,
        ...defaultKeymap.filter(({ key }) => key !== "Mod-Enter"),
        ...historyKeymap,
        ...searchKeymap,
        ...lintKeymap,
      ]),
      colours.field,
      markers.field,
      EditorView.decorations.from(colours.field),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": "The text of the file" }),
      EditorState.languageData.of(() => [
        { commentTokens: { line: "#" }, closeBrackets: { brackets: ["(", "[", "{"] } },
      ]),
      EditorView.updateListener.of(({ docChanged, selectionSet, state }) => {
        if (docChanged) {
          this.source = { path: this.source.path, text: state.doc.toString() };
          this.listener.edited(this.source.text);
        } else if (selectionSet) this.listener.moved();
      }),
    ];
  }
}

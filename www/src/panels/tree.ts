// The call tree, upright or inverted.

import type { NodeId, TreeRequest, TreeRow } from 'tracefold';
import type { Figures } from '../model/session.ts';
import { same, type ViewState } from '../model/state.ts';
import { hasCommandKey, span } from '../widgets/dom.ts';
import { Table, type Rows } from '../widgets/table.ts';
import { figureColumns, frameHandlers, nameCell } from './columns.ts';
import type { Context, Panel } from './context.ts';

const INDENT = 12;

export class TreePanel implements Panel {
  readonly element: HTMLElement;
  readonly #context: Context;
  readonly #table: Table<TreeRow>;
  readonly #expanded = { upright: new Set<NodeId>(), inverted: new Set<NodeId>() };
  /** Goes with the next request only. */
  #once: TreeRequest = {};
  #figures?: Figures;

  constructor(context: Context) {
    this.#context = context;
    const handlers = frameHandlers<TreeRow>(context, () => this.#figures);
    this.#table = new Table<TreeRow>({
      ...handlers,
      label: 'Call tree',
      role: 'treegrid',
      empty: 'No samples match. Try other threads, a wider range or fewer steps.',
      load: (first, count) => this.#load(first, count),
      key: ({ node }) => node,
      onKey: (row, event) => this.#onKey(row, event) || handlers.onKey(row, event),
      onActivate: (row) => this.#toggle(row),
      onPress: (row, event) => {
        if (!(event.target as Element).matches('.twisty')) return false;
        if (event.altKey && !row.expanded) this.#ask({ expandAll: row.node });
        else this.#toggle(row);
        return true;
      },
      decorate(element, { depth, hasChildren, expanded }): void {
        element.ariaLevel = String(depth + 1);
        element.ariaExpanded = hasChildren ? String(expanded) : null;
        element.style.setProperty('--depth', String(depth));
      },
      onRender: (rows) => this.#fitIndents(rows),
    });
    this.element = this.#table.element;
  }

  focus(): void {
    this.element.focus();
  }

  refresh(previous?: ViewState): void {
    const { frame, session } = this.#context;
    const { state } = session;
    const reshaped =
      !previous || (['invert', 'steps', 'threads', 'search', 'table'] as const).some((key) => !same(previous[key], state[key]));
    const reveal = frame?.inverted === state.invert && frame.node ? frame.node : undefined;
    if (!reveal) this.#table.deselect();
    this.#once = { expandHeaviest: reshaped && !state.invert, reveal };
    if (reshaped) this.#table.restart();
    else this.#table.reload();
  }

  get #open(): Set<NodeId> {
    return this.#expanded[this.#context.session.state.invert ? 'inverted' : 'upright'];
  }

  async #load(first: number, count: number): Promise<Rows<TreeRow>> {
    const { invert, search } = this.#context.session.state;
    const [open, once] = [this.#open, this.#once];
    this.#once = {};
    const figures = await this.#context.figures({ invert, search, tree: { first, count, expanded: [...open], ...once } });
    const { tree = { count: 0, first: 0, rows: [], opened: [], revealed: -1 } } = (this.#figures = figures);
    for (const node of tree.opened) open.add(node);
    const name = {
      title: 'Function',
      width: 'minmax(200px, 1fr)',
      class: 'function',
      cell: (row: TreeRow) => [span('twisty'), ...nameCell(row, figures)],
    };
    return {
      ...tree,
      reveal: tree.revealed < 0 ? undefined : tree.revealed,
      columns: [...figureColumns(figures, ['total', 'self'], false), name],
    };
  }

  /** Deep rows would leave the screen, so all rows give up the same amount of indent. */
  #fitIndents(rows: TreeRow[]): void {
    const room = (this.element.querySelector('.head .function')?.clientWidth ?? 0) * 0.55;
    const deepest = rows.reduce((most, { depth }) => Math.max(most, depth), 0);
    const shallowest = rows.reduce((least, { depth }) => Math.min(least, depth), deepest);
    const skipped = Math.min(shallowest, Math.max(0, Math.ceil((deepest - room / INDENT) / 8) * 8));
    this.element.style.setProperty('--skipped', String(skipped));
    this.element.style.setProperty('--indent', `${Math.min(INDENT, room / (deepest - skipped || 1))}px`);
  }

  #ask(once: TreeRequest): void {
    Object.assign(this.#once, once);
    this.#table.reload();
  }

  #toggle({ node, hasChildren }: TreeRow): void {
    if (hasChildren && !this.#open.delete(node)) this.#open.add(node);
    this.#table.reload();
  }

  #onKey(row: TreeRow, event: KeyboardEvent): boolean {
    const { key } = event;
    const open = row.hasChildren && this.#open.has(row.node);
    if (hasCommandKey(event)) return false;
    if (key === '*') this.#ask({ expandAll: row.node });
    else if (key === 'ArrowRight' && open) this.#table.moveBy(1);
    else if (key === 'ArrowRight' || (key === 'ArrowLeft' && open)) this.#toggle(row);
    else if (key === 'ArrowLeft' && row.parent) this.#ask({ reveal: row.parent });
    else return false;
    return true;
  }
}

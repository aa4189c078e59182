// A table of any length. Only the rows near the visible ones are loaded, and
// only the visible ones are elements.

import { latest } from '../model/latest.ts';
import { clamp, fill, h, hasCommandKey, type Child } from './dom.ts';

export interface Column<R> {
  title: Child;
  /** A CSS grid track. */
  width: string;
  class?: string;
  /** The key that `sort` takes when the title is clicked. */
  sort?: string;
  cell(row: R, index: number): Child | Child[];
}

export interface Rows<R> {
  count: number;
  first: number;
  rows: R[];
  columns: Column<R>[];
  /** A position to select and scroll to. */
  reveal?: number;
}

export interface TableOptions<R> {
  label: string;
  role?: 'grid' | 'treegrid';
  rowHeight?: number;
  empty: string;
  load(first: number, count: number): Promise<Rows<R>>;
  /** Names a row across loads. */
  key(row: R): string | number;
  onError(error: unknown): void;
  /** For a table whose selection is kept elsewhere. */
  isSelected?(row: R): boolean;
  onSelect?(row: R): void;
  /** Returns true if the press is not to select the row. */
  onPress?(row: R, event: MouseEvent): boolean;
  onActivate?(row: R): void;
  /** Returns true if it used the key. */
  onKey?(row: R, event: KeyboardEvent): boolean;
  onMenu?(row: R, x: number, y: number): void;
  onHover?(row: R | undefined, event: MouseEvent): void;
  decorate?(element: HTMLElement, row: R): void;
  onRender?(visible: R[]): void;
}

const OVERSCAN = 30;
/** Browsers cut off taller elements, so beyond this a pixel of scrolling moves more than a pixel. */
const MAX_HEIGHT = 8_000_000;
let tables = 0;

export class Table<R> {
  readonly element: HTMLElement;
  readonly reload: () => void;
  sort = '';
  reverse = false;
  readonly #options: TableOptions<R>;
  readonly #rowHeight: number;
  readonly #id = `table${++tables}`;
  readonly #head = h('div', { class: 'head', role: 'row' });
  readonly #spacer = h('div', { class: 'spacer' });
  readonly #body = h('div', { class: 'body', role: 'rowgroup' });
  readonly #empty = h('p', { class: 'empty', hidden: true });
  #data: Rows<R> = { count: 0, first: 0, rows: [], columns: [] };
  #elements = new Map<number, HTMLElement>();
  #layout = '';
  #cursor = -1;
  /** Undefined while the row at the cursor is still to be loaded. */
  #cursorKey?: string | number;

  constructor(options: TableOptions<R>) {
    this.#options = options;
    this.#rowHeight = options.rowHeight ?? 22;
    this.#empty.textContent = options.empty;
    this.reload = latest(
      () => this.#load(),
      (error) => options.onError(error),
    );
    this.#spacer.append(this.#body);
    this.element = h(
      'div',
      { class: 'table', role: options.role ?? 'grid', tabindex: 0, 'aria-label': options.label },
      this.#head,
      this.#spacer,
      this.#empty,
    );
    this.element.style.setProperty('--row', `${this.#rowHeight}px`);
    this.element.addEventListener('scroll', () => this.#follow());
    this.element.addEventListener('keydown', (event) => this.#onKey(event));
    this.element.addEventListener('mousedown', (event) => this.#onPress(event));
    this.element.addEventListener('contextmenu', (event) => this.#onMenu(event));
    for (const type of ['mousemove', 'mouseleave'] as const) {
      this.element.addEventListener(type, (event) => options.onHover?.(this.#at(this.#indexOf(event)), event));
    }
    new ResizeObserver(() => this.#follow()).observe(this.element);
  }

  get selected(): R | undefined {
    const row = this.#at(this.#cursor);
    return row && this.#options.key(row) === this.#cursorKey ? row : undefined;
  }

  /** Loads other rows, from the top. */
  restart(): void {
    this.element.scrollTop = 0;
    this.reload();
  }

  deselect(): void {
    this.#cursor = -1;
    this.#cursorKey = undefined;
    this.render();
  }

  moveBy(rows: number): void {
    this.moveTo(this.#cursor + rows);
  }

  moveTo(index: number): void {
    if (this.#data.count === 0) return;
    this.#cursor = clamp(index, 0, this.#data.count - 1);
    this.#cursorKey = undefined;
    const top = this.#cursor * this.#rowHeight;
    this.element.scrollTop = clamp(this.#top, top + this.#rowHeight - this.#height, top) / this.#stretch;
    this.#settleCursor();
    this.#follow();
  }

  render(): void {
    const [first, end] = this.#visible;
    const selected = this.selected;
    const elements = new Map<number, HTMLElement>();
    const rows: R[] = [];
    for (let index = first; index < end; index++) {
      const row = this.#at(index);
      if (!row) continue;
      const element = this.#elements.get(index) ?? this.#build(row, index);
      element.ariaSelected = String(this.#options.isSelected?.(row) ?? row === selected);
      element.classList.toggle('cursor', row === selected);
      element.style.top = `${index * this.#rowHeight - this.#top + this.element.scrollTop}px`;
      elements.set(index, element);
      rows.push(row);
    }
    this.#elements = elements;
    const wanted = [...elements.values()];
    if (wanted.length !== this.#body.children.length || wanted.some((element, i) => element !== this.#body.children[i]))
      this.#body.replaceChildren(...wanted);
    if (selected && elements.has(this.#cursor)) this.element.setAttribute('aria-activedescendant', `${this.#id}-${this.#cursor}`);
    else this.element.removeAttribute('aria-activedescendant');
    this.#options.onRender?.(rows);
  }

  get #height(): number {
    return Math.max(this.#rowHeight, this.element.clientHeight - this.#head.offsetHeight);
  }

  get #stretch(): number {
    const full = this.#data.count * this.#rowHeight;
    return full > MAX_HEIGHT ? (full - this.#height) / (MAX_HEIGHT - this.#height) : 1;
  }

  get #top(): number {
    return this.element.scrollTop * this.#stretch;
  }

  get #visible(): [first: number, end: number] {
    const top = this.#top;
    return [Math.floor(top / this.#rowHeight), Math.min(this.#data.count, Math.ceil((top + this.#height) / this.#rowHeight))];
  }

  #at(index: number): R | undefined {
    return this.#data.rows[index - this.#data.first];
  }

  #indexOf(event: Event): number {
    return Number((event.target as Element).closest('[aria-rowindex]')?.ariaRowIndex ?? 1) - 2;
  }

  #follow(): void {
    if (!this.element.isConnected) return;
    this.render();
    const [first, end] = this.#visible;
    if (first < end && !(this.#at(first) && this.#at(end - 1))) this.reload();
  }

  async #load(): Promise<void> {
    const first = Math.max(0, this.#visible[0] - OVERSCAN);
    const data = await this.#options.load(first, Math.ceil(this.#height / this.#rowHeight) + 2 * OVERSCAN + 1);
    this.#data = data;
    this.#elements.clear();
    this.#renderHead();
    this.#spacer.style.height = `${Math.min(MAX_HEIGHT, data.count * this.#rowHeight)}px`;
    this.element.ariaRowCount = String(data.count + 1);
    this.#empty.hidden = data.count > 0;
    if (data.reveal !== undefined) {
      this.moveTo(data.reveal);
      return;
    }
    this.#settleCursor();
    this.#follow();
  }

  #settleCursor(): void {
    if (this.#cursorKey !== undefined) {
      const found = this.#data.rows.findIndex((row) => this.#options.key(row) === this.#cursorKey);
      if (found >= 0) this.#cursor = this.#data.first + found;
      return;
    }
    const row = this.#at(this.#cursor);
    if (!row) return;
    this.#cursorKey = this.#options.key(row);
    this.#options.onSelect?.(row);
  }

  #renderHead(): void {
    const { columns } = this.#data;
    // Building the same titles again would take the focus from them.
    const layout = JSON.stringify(columns.map(({ title, width }) => [typeof title === 'string' && title, width]));
    if (layout !== this.#layout) {
      this.#layout = layout;
      this.element.style.setProperty('--columns', columns.map(({ width }) => width).join(' '));
      const cells = columns.map(({ title, sort, class: className }) =>
        h(
          'div',
          { role: 'columnheader', class: className },
          sort ? h('button', { type: 'button', onclick: () => this.#sortBy(sort) }, title) : title,
        ),
      );
      fill(this.#head, ...cells);
    }
    for (const [i, cell] of [...this.#head.children].entries()) {
      const ascending = ['name', 'start'].includes(this.sort) !== this.reverse;
      cell.ariaSort = columns[i]?.sort === this.sort ? (ascending ? 'ascending' : 'descending') : null;
    }
  }

  #sortBy(sort: string): void {
    this.reverse = sort === this.sort && !this.reverse;
    this.sort = sort;
    this.restart();
  }

  #build(row: R, index: number): HTMLElement {
    const cells = this.#data.columns.map((column) =>
      h('div', { role: 'gridcell', class: column.class }, ...[column.cell(row, index)].flat()),
    );
    const element = h(
      'div',
      { role: 'row', id: `${this.#id}-${index}`, class: index % 2 ? 'row odd' : 'row', 'aria-rowindex': index + 2 },
      ...cells,
    );
    this.#options.decorate?.(element, row);
    return element;
  }

  #onPress(event: MouseEvent): void {
    const index = this.#indexOf(event);
    const row = this.#at(index);
    if (!row) return;
    event.preventDefault();
    this.element.focus({ preventScroll: true });
    if (event.button === 0 && this.#options.onPress?.(row, event)) return;
    this.moveTo(index);
    if (event.button === 0 && event.detail === 2) this.#options.onActivate?.(row);
  }

  #onMenu(event: MouseEvent): void {
    const row = this.selected;
    if (!row || !this.#options.onMenu) return;
    event.preventDefault();
    // The menu key sends the event to the table, not to a row.
    const box = event.target === this.element ? this.#elements.get(this.#cursor)?.getBoundingClientRect() : undefined;
    this.#options.onMenu(row, box ? box.left + box.width / 3 : event.clientX, box?.bottom ?? event.clientY);
  }

  #onKey(event: KeyboardEvent): void {
    if (event.target !== this.element) return;
    const page = Math.max(1, Math.floor(this.#height / this.#rowHeight) - 1);
    const moves: Partial<Record<string, number>> = {
      ArrowDown: 1,
      ArrowUp: -1,
      PageDown: page,
      PageUp: -page,
      End: Infinity,
      Home: -Infinity,
    };
    const move = hasCommandKey(event) ? undefined : moves[event.key];
    const row = this.selected;
    if (row && this.#options.onKey?.(row, event)) event.preventDefault();
    else if (move !== undefined) {
      event.preventDefault();
      this.moveBy(move);
    } else if (row && event.key === 'Enter') {
      // Otherwise the key would also press whatever gets the focus.
      event.preventDefault();
      this.#options.onActivate?.(row);
    }
  }
}

// The list of functions, with the callers and callees of the selected one. In a
// comparison it is the table of changes.

import type { Func, FunctionsRequest, Row } from 'tracefold';
import type { Figures } from '../model/session.ts';
import { shortName } from '../model/text.ts';
import { h } from '../widgets/dom.ts';
import { Table, type Column } from '../widgets/table.ts';
import { figureColumns, frameHandlers, nameCell } from './columns.ts';
import type { Context, Panel } from './context.ts';

function nameColumn(title: string, figures: Figures, sort?: string): Column<Row> {
  return { title, width: 'minmax(120px, 1fr)', class: 'function', sort, cell: (row) => nameCell(row, figures) };
}

export class FunctionsPanel implements Panel {
  readonly element: HTMLElement;
  readonly #context: Context;
  readonly #list: Table<Row>;
  readonly #neighbors: Table<Row>[];
  readonly #title = h('h2');
  #subject?: Func;
  #figures?: Figures;

  constructor(context: Context) {
    this.#context = context;
    const handlers = frameHandlers<Row>(context, () => this.#figures);
    this.#list = new Table<Row>({
      ...handlers,
      label: context.session.other ? 'Changes' : 'Functions',
      empty: 'No function matches.',
      key: ({ func }) => func,
      onSelect: (row) => (handlers.onSelect(row), this.#showNeighbors(row)),
      load: async (first, count) => {
        const sort = this.#list.sort as FunctionsRequest['sort'];
        const figures = await context.figures({
          search: context.session.state.search,
          functions: { first, count, sort, reverse: this.#list.reverse },
        });
        const { functions = { count: 0, rows: [] } } = (this.#figures = figures);
        const columns = [...figureColumns(figures, ['self', 'total'], true), nameColumn('Function', figures, 'name')];
        const found = functions.rows.findIndex(({ func }) => func === this.#subject?.func);
        const wanted = this.#subject ? found : 0;
        return {
          ...functions,
          first,
          columns,
          reveal: first === 0 && wanted >= 0 && wanted < count / 4 && !this.#list.selected ? wanted : undefined,
        };
      },
    });
    this.#list.sort = 'self';
    this.#neighbors = context.session.other ? [] : [this.#neighborTable('callers'), this.#neighborTable('callees')];
    const aside =
      this.#neighbors.length > 0 && h('aside', { class: 'neighbors' }, this.#title, ...this.#neighbors.map(({ element }) => element));
    this.element = h('div', { class: 'split' }, this.#list.element, aside);
  }

  focus(): void {
    this.#list.element.focus();
  }

  refresh(): void {
    const func = this.#context.frame?.func;
    if (!func || func.func !== this.#list.selected?.func) this.#list.deselect();
    this.#showNeighbors(func);
    this.#list.reload();
  }

  #showNeighbors(func: Func | undefined): void {
    this.#subject = func;
    this.#title.textContent = func ? shortName(func) : 'No function is selected';
    for (const table of this.#neighbors) {
      table.deselect();
      table.restart();
    }
  }

  #neighborTable(side: 'callers' | 'callees'): Table<Row> {
    const label = side === 'callers' ? 'Callers' : 'Callees';
    return new Table<Row>({
      ...frameHandlers<Row>(this.#context, () => this.#figures),
      label,
      empty: `No ${side}.`,
      key: ({ func }) => func,
      onActivate: () => this.refresh(),
      load: async (first, count) => {
        if (!this.#subject) return { count: 0, first, rows: [], columns: [] };
        const figures = await this.#context.figures({ neighbors: { func: this.#subject.func, first, count } });
        const neighbors = figures.view?.neighbors;
        const columns = [...figureColumns(figures, ['total'], false, neighbors?.function.total), nameColumn(label, figures)];
        return { count: 0, rows: [], ...neighbors?.[side], first, columns };
      },
    });
  }
}

// The columns and handlers that every table of functions has.

import type { Row, TreeRow } from 'tracefold';
import { frameSwatch } from '../model/colors.ts';
import type { Figures } from '../model/session.ts';
import { fixed, growth, isCount, origin, percent, shortName, signed, weight } from '../model/text.ts';
import { clamp, span, swatch, type Child } from '../widgets/dom.ts';
import type { Column, TableOptions } from '../widgets/table.ts';
import type { Context, Frame } from './context.ts';
import { describeFrame, onFrameKey, showFrameMenu } from './frames.ts';

export function nameCell(row: Row, { palette, colorsByName }: Figures): Child[] {
  return [
    swatch(frameSwatch(palette[row.category], shortName(row), colorsByName)),
    span(row.match ? 'name match' : 'name', shortName(row)),
    span('origin', origin(row, true)),
  ];
}

function share(value: number, whole: number): HTMLElement {
  const element = span('share', value === 0 ? '' : percent(value, whole));
  element.style.setProperty('--share', `${clamp((100 * value) / (whole || 1), 0, 100)}%`);
  return element;
}

function change(value: number, text: string): HTMLElement {
  return value === 0 ? span('quiet', '–') : span(value > 0 ? 'more' : 'less', text);
}

type Measure = 'total' | 'self';
const TITLES = { total: 'Total', self: 'Self' };

/** `measures` come in the order given. Shares are of `whole`. */
export function figureColumns(figures: Figures, measures: Measure[], sortable: boolean, whole = figures.total): Column<Row>[] {
  const { unit, traced, comparison } = figures;
  const column = (title: string, width: number, cell: (row: Row) => Child, sort?: string): Column<Row> => ({
    title,
    width: `${Math.max(width, title.length * 7 + (sortable ? 20 : 12))}px`,
    class: 'number',
    sort: sortable ? sort : undefined,
    cell,
  });
  const figure = (value = 0): Child => (value === 0 ? span('quiet', '–') : weight(value, unit));
  const columns = measures.flatMap((key, place) => {
    const title = TITLES[key];
    if (!comparison) {
      const own = column(isCount(unit) ? `${title} (${unit})` : title, 78, (row) => figure(row[key]), key);
      return place > 0 && !sortable ? [own] : [own, { ...column('%', 62, (row) => share(row[key], whole)), class: 'number bar' }];
    }
    const delta = (row: Row): number => row.change?.[key] ?? 0;
    const own = column(`Δ ${title}`, 88, (row) => change(delta(row), signed(weight(delta(row), unit), delta(row))), key);
    const relative = column('%', 76, (row) => change(delta(row), growth(row.before?.[key] ?? 0, row[key])));
    return place > 0
      ? [own]
      : [
          column(`${title} before`, 78, (row) => figure(row.before?.[key])),
          column(`${title} after`, 78, (row) => figure(row[key])),
          own,
          relative,
        ];
  });
  if (!traced) return columns;
  const calls = (row: Row): Child =>
    row.change ? change(row.change.calls ?? 0, signed(fixed(row.change.calls ?? 0), row.change.calls ?? 0)) : fixed(row.calls ?? 0);
  return [...columns, column(comparison ? 'Δ Calls' : 'Calls', 82, calls, 'calls')];
}

/** `figures` returns the answer that the rows came from. */
export function frameHandlers<R extends Row>(
  context: Context,
  figures: () => Figures | undefined,
): Required<Pick<TableOptions<R>, 'onError' | 'onSelect' | 'onKey' | 'onMenu' | 'onHover'>> {
  const frameOf = (row: Row & Partial<TreeRow>): Frame => ({
    func: row,
    category: figures()?.palette[row.category],
    node: row.node,
    inverted: context.session.state.invert,
    weights: row,
    before: row.before,
  });
  return {
    onError: (error) => context.fail(error),
    onSelect: (row) => context.select(frameOf(row)),
    onKey: (row, event) => onFrameKey(context, frameOf(row), event),
    onMenu: (row, x, y) => showFrameMenu(context, frameOf(row), x, y),
    onHover(row, event): void {
      // A row shows its figures, so only what it shortens needs a tooltip.
      const part = event.target as HTMLElement;
      const hides =
        part.matches('.origin') || (part.matches('.name') && (row?.shortName !== undefined || part.scrollWidth > part.clientWidth));
      const answer = figures();
      context.popups.tooltip(hides ? row : undefined, event, (subject) => (answer ? describeFrame(frameOf(subject), answer) : []));
    },
  };
}

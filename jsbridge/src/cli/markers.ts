import type { MarkerArea, MarkerRow } from '../types/markers.ts';
import { type ListFlags, openInputs, selectionOf } from './inputs.ts';
import { print, printJSON } from './output.ts';
import { more } from './report.ts';
import { counted, figure, table, tell } from './terminal.ts';

const ROWS_AT_ONCE = 10_000;

export async function markers(paths: string[], flags: ListFlags & { search?: string; area?: MarkerArea }): Promise<void> {
  const { search, area, top, json } = flags;
  const profile = await openInputs(paths, flags);
  const selection = selectionOf(flags);
  const view = await profile.view({
    ...selection,
    markers: { search, area, summary: { count: json ? -1 : top }, rows: { count: top, brief: true } },
  });
  view.notices.forEach(tell);
  const { count = 0, outside = 0, rows = [], summary } = view.markers ?? {};
  if (outside > 0) tell(`Left out ${counted(outside, 'marker')} from before or after the recording; a --range includes such markers.`);
  const names = summary?.rows ?? [];

  async function* all(): AsyncGenerator<MarkerRow> {
    for (let first = 0; first < count; first += ROWS_AT_ONCE) {
      yield* (await profile.view({ ...selection, markers: { search, area, rows: { first, count: ROWS_AT_ONCE } } })).markers?.rows ?? [];
    }
  }
  if (json) return printJSON({ unit: 'ms', count, summary: names }, 'markers', all());

  const ms = (value: number, known: boolean): string => (known ? figure(value, 'ms') : '');
  const sums = names
    .slice(0, top)
    .map((row) => [figure(row.count), ...[row.total, row.min, row.max].map((value) => ms(value, row.intervals > 0)), row.name]);
  const each = rows.slice(0, top).map((row) => [ms(row.start, true), ms(row.duration, !row.instant), row.threadName, row.name, row.label]);
  return print([
    `${counted(count, 'marker')} with ${counted(summary?.count ?? 0, 'name')}; times in ms`,
    '',
    ...table([['Count', 'Total', 'Min', 'Max', 'Name'], ...sums], 4),
    ...more(summary?.count ?? 0, sums.length),
    ...(search === undefined
      ? []
      : ['', ...table([['Start', 'Duration', 'Thread', 'Name', 'Details'], ...each], 2), ...more(count, each.length)]),
  ]);
}

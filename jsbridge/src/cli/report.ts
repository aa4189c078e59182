import type { Func, FunctionsRequest, Totals } from '../types/views.ts';
import { type ListFlags, openInputs, selectionOf } from './inputs.ts';
import { print, printJSON } from './output.ts';
import { counted, figure, percent, table, tell } from './terminal.ts';

export interface SortFlags extends ListFlags {
  sort: FunctionsRequest['sort'];
}

export async function report(paths: string[], flags: SortFlags): Promise<void> {
  const profile = await openInputs(paths, flags);
  const view = await profile.view({ ...selectionOf(flags), functions: pageOf(flags) });
  view.notices.forEach(tell);
  const { unit, total, traced } = view;
  const { rows = [], count = 0 } = view.functions ?? {};
  if (flags.json) {
    const functions = rows.map(({ name, self, total, calls, resource, file, line }) => ({
      name,
      self,
      total,
      calls,
      resource,
      file,
      line,
    }));
    return printJSON({ unit }, 'functions', functions);
  }
  const calls = (cell: string): string[] => (traced ? [cell] : []);
  const cells = rows
    .slice(0, flags.top)
    .map((row) => [
      ...[row.self, row.total].flatMap((weight) => [figure(weight, unit), percent(weight, total)]),
      ...calls(figure(row.calls ?? 0)),
      titleOf(row),
    ]);
  return print([
    `${figure(total, unit)} ${unit} in ${counted(view.threads.length, 'thread')} and ${counted(count, 'function')}`,
    ...advice(view),
    '',
    ...table([['Self', '', 'Total', '', ...calls('Calls'), 'Function'], ...cells], traced ? 5 : 4),
    ...more(count, cells.length),
  ]);
}

export function pageOf({ json, top, sort }: SortFlags): FunctionsRequest {
  return { count: json ? -1 : top, sort };
}

export function titleOf({ name, resource }: Func): string {
  return resource ? `${name}  [${resource}]` : name;
}

export function advice({ total, idle, unsymbolized }: Totals): string[] {
  return [
    ...(idle ? [`${percent(idle, total)} is idle; --hide-idle leaves it out.`] : []),
    ...(unsymbolized
      ? [`${percent(unsymbolized, total)} is unsymbolized; --symbols PATH names it, and \`tracefold info\` lists the binaries.`]
      : []),
  ];
}

export function more(count: number, shown: number): string[] {
  return count > shown ? [`... and ${figure(count - shown)} more; --top N shows more, --json all.`] : [];
}

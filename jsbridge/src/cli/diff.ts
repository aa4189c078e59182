import { fail } from '../error.ts';
import { compare, type Comparison, exportComparison, type ExportFormat, type Row } from '../node/index.ts';
import { openInputs, selectionOf } from './inputs.ts';
import { checkOutput, print, printJSON, save } from './output.ts';
import { advice, more, pageOf, type SortFlags, titleOf } from './report.ts';
import { figure, percent, plain, table, tell } from './terminal.ts';

interface Flags extends SortFlags {
  shares?: boolean;
  paths?: boolean;
  failAbove?: number;
  output?: string;
  format: ExportFormat;
}

export async function diff(beforePath: string, afterPath: string, flags: Flags): Promise<void> {
  const { shares, output, format, failAbove } = flags;
  if (output === '-') throw fail('usage', 'diff prints its figures, so it cannot write the profile to standard output too');
  if (output) await checkOutput(output);
  const [before, after] = await Promise.all([
    openInputs([beforePath], flags, { worker: true }),
    openInputs([afterPath], flags, { worker: true }),
  ]);
  const request = { ...selectionOf(flags), shares };
  const page = pageOf(flags);
  const result = await compare(before, after, { ...request, functions: page, paths: flags.paths ? { count: page.count } : undefined });
  result.notices.forEach(tell);
  if (output) await save(output, await exportComparison(before, after, format, request));
  await (flags.json ? printAsJSON(result) : print(lines(result, flags.top)));
  if (failAbove !== undefined && result.regression > failAbove) {
    const what = shares
      ? `a function's share grew by ${result.regression.toFixed(1)} points`
      : `the total grew by ${result.regression.toFixed(1)}%`;
    tell(`${what}, which is above ${failAbove}`);
    process.exitCode = 1;
  }
}

function sides({ name, resource, self, total, calls, before, change }: Row): object {
  return { name, resource, before, after: { self, total, calls }, change };
}

function printAsJSON({ unit, shares, before, after, regression, threads, renames, paths, functions }: Comparison): Promise<void> {
  const members = {
    unit,
    shares,
    before,
    after,
    regression,
    threads,
    renames,
    paths: paths?.rows.map((row) => ({ path: row.path, ...sides(row) })),
  };
  return printJSON(members, 'functions', functions?.rows.map(sides));
}

function lines(result: Comparison, top: number): string[] {
  const { unit, before, after, functions, paths } = result;
  const amount = (value = 0): string => (result.shares ? percent(value, 100) : figure(value, unit));
  const signed = (value = 0): string => (value > 0 ? '+' : '') + amount(value);
  const list = <T extends Row>(heading: string, rows: T[], title: (row: T) => string): string[] => {
    const cells = rows
      .slice(0, top)
      .map((row) => [
        ...[amount(row.before?.self), amount(row.self), signed(row.change?.self)],
        ...[amount(row.before?.total), amount(row.total), signed(row.change?.total)],
        title(row),
      ]);
    return ['', ...table([['Self before', 'after', 'change', 'Total before', 'after', 'change', heading], ...cells], 6)];
  };
  const growth = after.total - before.total;
  return [
    `${figure(before.total, unit)} ${unit} before, ${figure(after.total, unit)} after` +
      (before.total ? ` (${growth > 0 ? '+' : ''}${percent(growth, before.total)})` : ''),
    ...advice(before).map((line) => `Before: ${line}`),
    ...advice(after).map((line) => `After: ${line}`),
    ...list('Function', functions?.rows ?? [], titleOf),
    ...more(functions?.count ?? 0, top),
    ...(paths ? list('Path', paths.rows, (row) => row.path.join(' > ')) : []),
    ...result.renames.slice(0, top).map((rename) => plain(`Probably renamed: ${rename.before} -> ${rename.after}`)),
  ];
}

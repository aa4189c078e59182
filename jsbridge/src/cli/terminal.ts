// Text for people. Whatever came from a profile passes through `plain`.

import type { Progress } from '../types/api.ts';

/** Spells out control and direction characters, which could command a terminal or fake a row. */
export function plain(text: string): string {
  return text.replace(/[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** Prints one message to standard error. */
export function tell(message: string): void {
  clearProgress();
  process.stderr.write(`tracefold: ${plain(message)}\n`);
}

let shown = '';

export function showProgress({ phase, loaded, total }: Progress): void {
  const amount = total ? `${Math.floor((100 * loaded) / total)}%` : `${Math.floor(loaded / 1e6)} MB`;
  const line = `${phase === 'read' ? 'Reading' : 'Receiving'} ${amount}`;
  if (process.stderr.isTTY && line !== shown) process.stderr.write(`\r\x1b[K${(shown = line)}`);
}

export function clearProgress(): void {
  if (shown) process.stderr.write('\r\x1b[K');
  shown = '';
}

/** Lays out rows. The first `figures` columns are set to the right. */
export function table(rows: string[][], figures: number): string[] {
  const cells = rows.map((row) => row.map(plain));
  const widths = (cells[0] ?? []).map((_, column) => cells.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), 0));
  const pad = (cell: string, column: number): string =>
    column < figures ? cell.padStart(widths[column] ?? 0) : cell.padEnd(widths[column] ?? 0);
  return cells.map((row) => row.map(pad).join('  ').trimEnd());
}

/** Groups digits by hand, since the first use of Intl takes longer than a small report. */
export function figure(value: number, unit = ''): string {
  const text = value.toFixed(unit === 'ms' || !Number.isInteger(value) ? 3 : 0);
  return text.replace(/\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ','));
}

export function percent(part: number, whole: number): string {
  return `${(whole ? (100 * part) / whole : 0).toFixed(1)}%`;
}

export function counted(n: number, noun: string): string {
  return `${figure(n)} ${noun}${n === 1 ? '' : 's'}`;
}

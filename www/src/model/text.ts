// Numbers and names as the page shows them.

import type { Func } from 'tracefold';

const formats = new Map<number, Intl.NumberFormat>();

export function fixed(value: number, digits = 0): string {
  let format = formats.get(digits);
  if (!format)
    formats.set(digits, (format = new Intl.NumberFormat('en', { minimumFractionDigits: digits, maximumFractionDigits: digits })));
  return format.format(value);
}

/** At least three significant digits. */
function rounded(value: number): string {
  const size = Math.abs(value);
  return fixed(value, size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2);
}

export function duration(ms: number): string {
  const size = Math.abs(ms);
  if (size === 0) return '0 ms';
  if (size < 0.0009995) return `${fixed(ms * 1e6)} ns`;
  if (size < 0.9995) return `${rounded(ms * 1e3)} µs`;
  return size < 999.5 ? `${rounded(ms)} ms` : `${rounded(ms / 1e3)} s`;
}

/** A point in time, with the digits that tell apart points `precision` ms from each other. */
export function instant(ms: number, precision = 0.001): string {
  const [value, step, unit] = precision >= 100 ? [ms / 1e3, precision / 1e3, 's'] : [ms, precision, 'ms'];
  return `${fixed(value, Math.min(9, Math.max(0, Math.ceil(-Math.log10(step) - 1e-9))))} ${unit}`;
}

export function bytes(count: number): string {
  const power = Math.min(4, Math.floor(Math.log10(Math.max(1, Math.abs(count))) / 3));
  return power === 0 ? `${fixed(count)} B` : `${rounded(count / 1000 ** power)} ${'kMGT'.charAt(power - 1)}B`;
}

/** Counts have no unit here, since a column's title names it. */
export function weight(value: number, unit: string): string {
  if (unit === 'ms') return duration(value);
  if (unit === 'bytes') return bytes(value);
  if (unit === '%') return `${fixed(value, 2)}%`;
  return Number.isInteger(value) ? fixed(value) : rounded(value);
}

export function isCount(unit: string): boolean {
  return !['ms', 'bytes', '%'].includes(unit);
}

export function amount(value: number, unit: string): string {
  if (unit === 'samples') return plural(value, 'sample');
  return isCount(unit) ? `${weight(value, unit)} ${unit}` : weight(value, unit);
}

export function signed(text: string, value: number): string {
  return value > 0 ? `+${text}` : text.replace('-', '−');
}

export function percent(part: number, whole: number): string {
  const share = whole === 0 ? 0 : (100 * part) / whole;
  return share > 0 && share < 0.05 ? '<0.1%' : `${fixed(share, Math.abs(share) >= 99.95 ? 0 : 1)}%`;
}

export function growth(before: number, after: number): string {
  if (before === after) return '0%';
  if (before === 0) return 'new';
  const change = (100 * (after - before)) / Math.abs(before);
  return after === 0 ? 'gone' : signed(`${fixed(change, Math.abs(change) >= 99.95 ? 0 : 1)}%`, change);
}

export function plural(count: number, noun: string): string {
  return `${weight(count, '')} ${noun}${count === 1 ? '' : 's'}`;
}

/** Laying out a name of a megabyte would stall the page. */
export function clip(text: string, length = 400): string {
  return text.length > length ? `${text.slice(0, length)}…` : text;
}

export function shortName(func: Func): string {
  return clip(func.shortName ?? func.name) || '(no name)';
}

export function baseName(path: string): string {
  return (
    path
      .replace(/[?#].*/s, '')
      .split(/[/\\]/)
      .findLast(Boolean) ?? path
  );
}

export function origin(func: Func, shorten = false): string {
  if (!func.file) return clip(func.resource ?? '');
  return clip(shorten ? baseName(func.file) : func.file) + (func.line ? `:${func.line}` : '');
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Round values across a span, at least `gap` pixels apart. */
export function ticks(start: number, end: number, width: number, gap: number): { at: number; label: string }[] {
  const least = ((end - start) * gap) / width;
  if (!(least > 0 && least < Infinity)) return [];
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
  const first = Math.ceil(start / step);
  return Array.from({ length: Math.floor(end / step) - first + 1 }, (_, i) => ({
    at: (first + i) * step,
    label: instant((first + i) * step, step),
  }));
}

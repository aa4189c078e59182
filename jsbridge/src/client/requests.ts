// Gives requests the one shape that the Go structs decode.

import { asError } from '../error.ts';
import type { DepthTrace } from '../types/depthTrace.ts';
import type { Selection } from '../types/views.ts';

function list<T>(value: T | T[] | undefined): T[] | undefined {
  return value === undefined || Array.isArray(value) ? (value as T[] | undefined) : [value];
}

export function toMessage(request: Pick<Selection, 'threads' | 'transforms'> | null = {}): object {
  const given = Object.fromEntries(Object.entries(request ?? {}).filter(([, value]) => value !== null)) as Selection;
  return {
    ...given,
    threads: list(given.threads)?.map(String),
    transforms: list(given.transforms)?.map((step) => (typeof step === 'string' ? { text: step } : step)),
  };
}

export function depthTraceMessage(trace: DepthTrace): object {
  const wholes = (name: string, cells: ArrayLike<number | bigint> = []): BigInt64Array => {
    try {
      return BigInt64Array.from(cells, (cell) => BigInt(cell));
    } catch (error) {
      throw asError(error, 'usage', `depthTrace.${name} must hold whole numbers`);
    }
  };
  const columns = (['depth', 'name', 'annotation', 'startTick', 'endTick'] as const).map(
    (name) => [name, wholes(name, trace[name])] as const,
  );
  const frames = trace.frames?.map(({ startTick, endTick, ...frame }) => ({ ...frame, ticks: wholes('frames', [startTick, endTick]) }));
  return { threadName: trace.threadName, strings: trace.strings, frames, ...Object.fromEntries(columns) };
}

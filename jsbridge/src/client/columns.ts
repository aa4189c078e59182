// Puts the bulk data of a `columns` reply in its places. See core/service/columns.go.

import type { Reply } from '../protocol.ts';
import type { Columns, Markers, Payload } from '../types/columns.ts';

export interface ColumnsMessage {
  /** Each holds the index of the buffer with the spans, and then of those with the chunks. */
  strings: number[];
  payloads: number[];
}

const ARRAYS = { i32: Int32Array, f64: Float64Array, u8: Uint8Array };
type Placeholder = { $: keyof typeof ARRAYS; buffer: number; nulls: number };

const decoder = new TextDecoder('utf-8', { ignoreBOM: true });

/** The first buffer is the profile as JSON, with a placeholder for each column. */
export function assembleColumns(message: ColumnsMessage, buffers: Reply): Columns {
  const columns = JSON.parse(decoder.decode(buffers[0])) as Columns;
  const fill = (table: object | null | undefined): void => {
    if (!table) return;
    for (const [name, value] of Object.entries(table) as [string, Partial<Placeholder> | null][]) {
      const { $: type, buffer = -1, nulls } = value ?? {};
      if (nulls) defineLazily(table, name, () => new Float64Array(nulls).fill(NaN));
      else if (type) Object.assign(table, { [name]: new ARRAYS[type](buffers[buffer]?.buffer ?? new ArrayBuffer(0)) });
    }
  };
  const strings = textsOf(message.strings, buffers);
  const payloads = textsOf(message.payloads, buffers);
  Object.values(columns.shared).forEach(fill);
  defineLazily(columns.shared, 'stringArray', () => Array.from({ length: strings.length }, (_, i) => strings.at(i)));
  for (const { samples, jsAllocations, nativeAllocations, markers, calls } of columns.threads) {
    [samples, jsAllocations, nativeAllocations, markers, calls].forEach(fill);
    if (!ArrayBuffer.isView(samples.weight)) defineLazily(samples, 'weight', () => new Float64Array(samples.length).fill(1));
    definePayloads(markers, payloads);
  }
  for (const { samples } of columns.counters) fill(samples);
  return columns;
}

interface Texts {
  length: number;
  at(index: number): string;
}

/** A span is three numbers: a chunk, and a start and an end in it. */
function textsOf(indexes: number[], buffers: Reply): Texts {
  const [spanBytes, ...chunks] = indexes.map((index) => buffers[index]);
  const spans = new Uint32Array(spanBytes?.buffer ?? new ArrayBuffer(0));
  return { length: spans.length / 3, at: (i) => decoder.decode(chunks[spans[3 * i] ?? 0]?.subarray(spans[3 * i + 1], spans[3 * i + 2])) };
}

function definePayloads(markers: Markers, payloads: Texts): void {
  const indexes = markers.data as unknown as Int32Array;
  const { causeStack } = markers;
  const dataAt = (row: number): Payload | null => {
    const index = indexes[row] ?? -1;
    if (index < 0) return null;
    const payload = JSON.parse(payloads.at(index)) as Payload;
    const stack = causeStack[row] ?? -1;
    if (stack >= 0) payload.cause = { ...payload.cause, stack };
    return payload;
  };
  Object.defineProperty(markers, 'dataAt', { value: dataAt });
  defineLazily(markers, 'data', () => Array.from(indexes, (_, row) => dataAt(row)));
}

function defineLazily(object: object, name: string, compute: () => unknown): void {
  const settle = (value: unknown): unknown => {
    Object.defineProperty(object, name, { value, writable: true, enumerable: true, configurable: true });
    return value;
  };
  Object.defineProperty(object, name, { get: () => settle(compute()), set: settle, enumerable: true, configurable: true });
}

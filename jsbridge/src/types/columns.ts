// The processed format, version 70, with typed arrays for its columns. An index
// is -1 and a number NaN where there is none. Times are ms since meta.startTime.

/** Members that are carried from input to output as they are. */
type Others = Record<string, unknown>;

export interface Columns extends Others {
  meta: Meta;
  libs: Lib[];
  shared: Shared;
  threads: Thread[];
  counters: Counter[];
}

export interface Meta extends Others {
  interval: number;
  /** In ms since the Unix epoch. */
  startTime: number;
  product: string;
  symbolicated: boolean;
  categories: { name: string; color: string; subcategories: string[] }[];
  markerSchema: (Others & { name: string })[];
}

export interface Lib extends Others {
  name: string;
  path: string;
  debugName: string;
  debugPath: string;
  breakpadId: string;
  codeId: string | null;
}

type Table<Ints extends string, Floats extends string = never, Bytes extends string = never> = Record<Ints, Int32Array> &
  Record<Floats, Float64Array> &
  Record<Bytes, Uint8Array> & { length: number };

export interface Shared {
  /** `prefix` is the parent's index, and `prefixOffset` the distance back to it, 0 for a root. */
  stackTable: Table<'frame' | 'prefix' | 'prefixOffset'>;
  frameTable: Table<
    'func' | 'lib' | 'category' | 'subcategory' | 'nativeSymbol' | 'line' | 'column' | 'originalLocation',
    'address' | 'innerWindowID',
    'inlineDepth'
  >;
  funcTable: Table<'name' | 'resource' | 'source' | 'lineNumber' | 'columnNumber' | 'originalLocation', never, 'isJS' | 'relevantForJS'>;
  resourceTable: Table<'name' | 'host', never, 'type'>;
  nativeSymbols: Table<'name' | 'libIndex', 'address' | 'functionSize'>;
  sources: Table<'filename' | 'startLine' | 'startColumn' | 'sourceMapURL'> & Record<'id' | 'content', (string | null)[]>;
  sourceLocationTable: Table<'source' | 'line' | 'column'>;
  /** Decoded on first access. */
  stringArray: string[];
}

export interface Samples extends Table<'stack', 'time' | 'weight'> {
  weightType: 'samples' | 'tracing-ms' | 'bytes';
  threadCPUDelta?: Float64Array;
  eventDelay?: Float64Array;
  responsiveness?: Float64Array;
  argumentValues?: Float64Array;
}

export type Payload = Others & { type?: string; cause?: { tid?: number | string; time?: number; stack: number | null } };

/** Raw markers: starts and ends are not paired. `type` is the payload's, as a string index. */
export interface Markers extends Table<'name' | 'category' | 'type' | 'causeStack', 'startTime' | 'endTime', 'phase'> {
  /** All payloads, decoded on first access. */
  data: (Payload | null)[];
  /** Decodes one payload alone. */
  dataAt(row: number): Payload | null;
}

export interface Thread extends Others {
  name: string;
  processName?: string;
  pid: string;
  tid: number | string;
  isMainThread: boolean;
  samples: Samples;
  markers: Markers;
  jsAllocations?: Samples & Record<'className' | 'typeName' | 'coarseType', (string | null)[]> & { inNursery: Uint8Array };
  nativeAllocations?: Samples & { memoryAddress?: Float64Array; threadId?: Float64Array };
  /** One row for each call of a traced thread. The processed format has no such table. */
  calls?: Table<'stack', 'startTime' | 'endTime'>;
}

export interface Counter extends Others {
  name: string;
  category: string;
  description: string;
  pid: string;
  mainThreadIndex: number;
  samples: Table<never, 'time' | 'count'> & { number?: Float64Array };
}

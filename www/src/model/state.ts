// What the viewer shows, as plain data. All of it fits in a URL, except files.

import type { NamedContent, Rename, Selection, StepObject, TableName } from 'tracefold';

export const VIEWS = ['tree', 'flame', 'timeline', 'functions', 'marker-chart', 'markers'] as const;
export type ViewName = (typeof VIEWS)[number];
export type Span = [start: number, end: number];

/** An object with `func` or `funcs` also has the names, in `value` or `path`, to show and to fall back on. */
export type ViewerStep = string | StepObject;

export interface ViewState {
  view: ViewName;
  invert: boolean;
  /** By index. With none, the busiest thread shows, or all of a profile without times. */
  threads: number[] | 'all';
  /** The part of the profile that the activity graphs show, and the part of that which is selected. */
  zoom: Span | null;
  range: Span | null;
  steps: ViewerStep[];
  search: string;
  markerSearch: string;
  hideIdle: boolean;
  table: TableName | '';
  /** The rest is for comparisons. With no name, all threads count. */
  threadName: string;
  shares: boolean;
  swap: boolean;
  renames: Rename[];
}

export const DEFAULT_STATE: Readonly<ViewState> = {
  view: 'tree',
  invert: false,
  threads: [],
  zoom: null,
  range: null,
  steps: [],
  search: '',
  markerSearch: '',
  hideIdle: false,
  table: '',
  threadName: '',
  shares: false,
  swap: false,
  renames: [],
};

export const TABLE_TITLES: Record<TableName, string> = {
  samples: 'Samples',
  'js-allocations': 'JavaScript allocations',
  'native-allocations': 'Allocated memory',
  'native-deallocations': 'Deallocated memory',
  'native-retained': 'Retained memory',
};

/** Where a profile comes from. A source never changes: another object means another profile. */
export interface Source {
  files?: NamedContent[];
  urls?: string[];
  symbols?: NamedContent[];
  symbolsURLs?: string[];
  /** One profile among several, or '' for all as one. Without it the user is asked. */
  member?: string;
  weight?: string;
  /** What to load of a profile that is too large for memory. */
  part?: { threads: string[]; range?: [number, number] };
}

export interface Scene {
  source?: Source;
  /** The profile to compare with. It is the later one unless `state.swap` is set. */
  other?: Source;
  state: ViewState;
}

const isObject = (value: unknown): value is Record<string, unknown> => typeof value === 'object' && value !== null;
const isText = (value: unknown): value is string => typeof value === 'string';
const isFlag = (value: unknown): boolean => typeof value === 'boolean';
const listOf =
  (test: (item: unknown) => boolean) =>
  (value: unknown): value is unknown[] =>
    Array.isArray(value) && value.every(test);
const isSpan = (value: unknown): boolean =>
  value === null || (listOf(Number.isFinite)(value) && value.length === 2 && Number(value[0]) < Number(value[1]));

function isStep(step: unknown): boolean {
  if (!isObject(step)) return isText(step);
  const { text, op, kind, value, within, path = [], funcs = [] } = step;
  return (
    isText(text ?? op) &&
    [kind, value, within].every((part) => isText(part ?? '')) &&
    listOf(isText)(path) &&
    listOf(Number.isInteger)(funcs)
  );
}

const CHECKS: Record<keyof ViewState, (value: unknown) => boolean> = {
  view: (value) => VIEWS.includes(value as ViewName),
  invert: isFlag,
  threads: (value) => value === 'all' || listOf(Number.isInteger)(value),
  zoom: isSpan,
  range: isSpan,
  steps: listOf(isStep),
  search: isText,
  markerSearch: isText,
  hideIdle: isFlag,
  table: (value) => value === '' || (isText(value) && Object.hasOwn(TABLE_TITLES, value)),
  threadName: isText,
  shares: isFlag,
  swap: isFlag,
  renames: listOf((pair) => isObject(pair) && isText(pair.before) && isText(pair.after)),
};

export function isValid(key: string, value: unknown): boolean {
  return Object.hasOwn(CHECKS, key) && CHECKS[key as keyof ViewState](value);
}

/** For a state that comes from a host page. */
export function checked(patch: Partial<ViewState> = {}): Partial<ViewState> {
  for (const [key, value] of Object.entries(patch)) {
    if (!isValid(key, value)) throw new TypeError(`the view's state has no "${key}" that can be ${JSON.stringify(value)}`);
  }
  return structuredClone(patch);
}

export function same(a: unknown, b: unknown): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}

/** Function indexes hold for one profile, until it gets symbols. Names hold beyond. */
export function byName(step: ViewerStep): ViewerStep {
  if (isText(step)) return step;
  const { func, funcs, ...named } = step;
  return (func === undefined || named.value !== undefined) && (!funcs || named.path) ? named : step;
}

export function toTransforms(steps: ViewerStep[]): Selection['transforms'] {
  return steps.map((step) =>
    isText(step) || (step.func === undefined && !step.funcs) ? step : { ...step, value: undefined, path: undefined },
  );
}

export function stepText(step: ViewerStep): string {
  if (isText(step)) return step;
  const path = step.path ?? step.funcs;
  return step.text ?? `${step.op ?? ''} ${path ? `path=${path.join(';')}` : `${step.kind ?? 'func'}=${step.value ?? step.func ?? ''}`}`;
}

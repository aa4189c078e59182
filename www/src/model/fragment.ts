// A scene as a URL fragment. Values at their defaults are left out.

import { DEFAULT_STATE, isValid, same, type Scene, type Source, type ViewState } from './state.ts';

interface Codec {
  /** The name in the URL, where it is not the state's. */
  key?: string;
  write(value: never): string[];
  read(texts: string[]): unknown;
}

const last = (texts: string[]): string => texts.at(-1) ?? '';
const numbers = (texts: string[]): number[] =>
  last(texts)
    .split(',')
    .map((text) => (text === '' ? NaN : Number(text)));

function objectOrText(text: string): unknown {
  try {
    return text.startsWith('{') ? JSON.parse(text) : text;
  } catch {
    return text;
  }
}

const text: Codec = { write: (value: string) => [value], read: last };
const flag: Codec = { write: () => ['1'], read: (texts) => !['0', 'false'].includes(last(texts)) };
const span: Codec = { write: (value: number[]) => [value.join(',')], read: numbers };
const list: Codec = {
  write: (items: unknown[]) => items.map((item) => (typeof item === 'string' ? item : JSON.stringify(item))),
  read: (texts) => texts.map(objectOrText),
};

const CODECS: Record<keyof ViewState, Codec> = {
  view: text,
  invert: flag,
  threads: { write: (value: ViewState['threads']) => [String(value)], read: (texts) => (last(texts) === 'all' ? 'all' : numbers(texts)) },
  zoom: span,
  range: span,
  steps: { ...list, key: 'step' },
  search: text,
  markerSearch: text,
  hideIdle: flag,
  table: text,
  threadName: text,
  shares: flag,
  swap: flag,
  renames: { ...list, key: 'rename' },
};
const FIELDS = Object.entries(CODECS) as [keyof ViewState, Codec][];

const SOURCE_KEYS = { urls: 'profileURL', symbolsURLs: 'symbolsURL', member: 'member', weight: 'weight' };
const OTHER_KEYS = { urls: 'compareURL', symbolsURLs: 'compareSymbolsURL', member: 'compareMember', weight: 'compareWeight' };

/** Leaves alone the punctuation that a fragment may hold, so that steps stay readable. */
function escape(value: string): string {
  return new URLSearchParams({ _: value })
    .toString()
    .slice(2)
    .replace(/%(2F|3A|2C|3D|3B)/g, decodeURIComponent);
}

export function toFragment({ source, other, state }: Scene): string {
  const parts: string[] = [];
  const add = (key: string, values: string[]): void => void parts.push(...values.map((value) => `${key}=${escape(value)}`));
  for (const [side, keys] of [
    [source, SOURCE_KEYS],
    [other, OTHER_KEYS],
  ] as const) {
    if (!side?.urls) continue;
    for (const [name, key] of Object.entries(keys)) add(key, [side[name as keyof typeof keys] ?? []].flat());
  }
  for (const [name, codec] of FIELDS) {
    if (!same(state[name], DEFAULT_STATE[name])) add(codec.key ?? name, codec.write(state[name] as never));
  }
  return parts.join('&');
}

/** Unknown keys and values that make no sense are ignored. */
export function fromFragment(fragment: string): Scene {
  const parameters = new URLSearchParams(fragment.replace(/^#/, ''));
  const state = { ...DEFAULT_STATE };
  for (const [name, codec] of FIELDS) {
    const texts = parameters.getAll(codec.key ?? name);
    const value = codec.read(texts);
    if (texts.length > 0 && isValid(name, value)) Object.assign(state, { [name]: value });
  }
  const source = (keys: typeof SOURCE_KEYS): Source | undefined =>
    parameters.has(keys.urls)
      ? {
          urls: parameters.getAll(keys.urls),
          symbolsURLs: parameters.getAll(keys.symbolsURLs),
          member: parameters.get(keys.member) ?? undefined,
          weight: parameters.get(keys.weight) ?? undefined,
        }
      : undefined;
  return { source: source(SOURCE_KEYS), other: source(OTHER_KEYS), state };
}

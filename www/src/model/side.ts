// One open profile, and what is known of it for as long as it is open.

import { list, open, type Entry, type Info, type NamedContent, type Profile, type Progress, type ThreadActivity } from 'tracefold';
import { download } from './files.ts';
import type { Source, Span } from './state.ts';
import { baseName } from './text.ts';

export interface Side {
  source: Source;
  name: string;
  profile: Profile;
  info: Info;
  /** The profiles that the source holds. */
  entries: Entry[];
  /** In the order of their indexes. */
  threads: ThreadActivity[];
  /** The times to show at first. */
  extent: Span;
  /** Whether the categories tell anything apart. */
  hasCategories: boolean;
  /** The format holds only sums, so times mean nothing, and threads are at most labels. */
  timeless: boolean;
}

/** Readers give this many categories, such as User and Kernel, to formats that have none of their own. */
const PLAIN_PALETTE = 4;
const TIMELESS_FORMATS = ['folded', 'pprof', 'dhat', 'heapprofile'];

export interface Task {
  signal: AbortSignal;
  onProgress: (progress: Progress) => void;
}

// Both go by a source's list of files or URLs, which its variants with another member or weight share.
const downloads = new WeakMap<object, NamedContent[]>();
const addedSymbols = new WeakMap<object, NamedContent[]>();

async function fetched(urls: string[] = [], { signal, onProgress }: Task): Promise<NamedContent[]> {
  const files = downloads.get(urls) ?? (await download(urls, signal, onProgress));
  downloads.set(urls, files);
  return files;
}

const listOf = (source: Source): object => source.files ?? source.urls ?? source;

/** Makes the symbols apply again whenever the source is opened anew. */
export function rememberSymbols(source: Source, files: NamedContent[]): void {
  addedSymbols.set(listOf(source), [...(addedSymbols.get(listOf(source)) ?? []), ...files]);
}

function nameOf(source: Source, files: NamedContent[], entries: Entry[]): string {
  const whole = source.member || (files.length === 1 && files[0]?.name);
  if (whole) return baseName(whole);
  return baseName(entries[0]?.name ?? 'profile') + (entries.length > 1 ? ` and ${entries.length - 1} more` : '');
}

/** Returns the profiles to choose from, if the source holds several and names none. */
export async function openSide(source: Source, task: Task): Promise<Side | Entry[]> {
  const files = source.files ?? (await fetched(source.urls, task));
  const symbols = [...(source.symbols ?? []), ...(await fetched(source.symbolsURLs, task)), ...(addedSymbols.get(listOf(source)) ?? [])];
  // Most sources hold one profile, so reading does not wait for the list.
  const unwanted = new AbortController();
  const signal = AbortSignal.any([task.signal, unwanted.signal]);
  const opening = open(files, {
    symbols,
    member: source.member,
    weight: source.weight,
    ...source.part,
    signal,
    onProgress: task.onProgress,
  });
  opening.catch(() => undefined);
  const discard = (): void => {
    unwanted.abort();
    opening.then((profile) => profile.close()).catch(() => undefined);
  };
  task.signal.addEventListener('abort', discard);
  try {
    // Starting a worker holds up this thread, so the reading gets under way first.
    await new Promise((resolve) => setTimeout(resolve));
    const entries = await list(files, { signal });
    if (entries.length > 1 && source.member === undefined) {
      discard();
      return entries;
    }
    const profile = await opening;
    const info = await profile.info();
    const { threads, duration, busiest } = info;
    // The first view is of this thread too, so the work is not lost.
    const { categories = [], palette, recorded } = await profile.view({ threadIndexes: busiest < 0 ? [] : [busiest], categories: true });
    const inUse = categories.filter(({ category }) => palette[category]?.color !== 'transparent');
    const traits = { hasCategories: inUse.length > 1 || palette.length > PLAIN_PALETTE, timeless: TIMELESS_FORMATS.includes(info.format) };
    return { source, name: nameOf(source, files, entries), profile, info, entries, threads, extent: recorded ?? [0, duration], ...traits };
  } catch (error) {
    discard();
    throw error;
  } finally {
    task.signal.removeEventListener('abort', discard);
  }
}

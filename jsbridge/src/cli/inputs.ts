// Opens the files that arguments name.

import { statSync } from 'node:fs';
import { basename } from 'node:path';
import { fail } from '../error.ts';
import { type NamedContent, open, type Profile, type Selection, type TableName } from '../node/index.ts';
import { clearProgress, showProgress, tell } from './terminal.ts';

export interface ReadFlags {
  symbols?: string[];
  weight?: string;
  member?: string;
  loadThread?: string[];
  loadRange?: [number, number];
}

export interface SelectFlags extends ReadFlags {
  thread?: string[];
  range?: [number, number];
  transform?: string[];
  hideIdle?: boolean;
  table?: TableName;
}

export interface ListFlags extends SelectFlags {
  top: number;
  json?: boolean;
}

export function selectionOf({ thread, range, transform, hideIdle, table }: SelectFlags): Selection {
  return { threads: thread, range, transforms: transform, hideIdle, table };
}

let standardInputIsRead = false;

function contentOf(path: string, oneOfSeveral = false): NamedContent | string {
  if (path === '-') {
    if (standardInputIsRead) throw fail('usage', 'standard input can be read only once');
    standardInputIsRead = true;
    return { name: 'standard input', data: process.stdin };
  }
  // With a folder in its name, a file that is no profile would be passed over as that folder's.
  return oneOfSeveral && statSync(path, { throwIfNoEntry: false })?.isDirectory() === false ? { name: basename(path), data: path } : path;
}

/** A program that does nothing else has no use for a worker, unless it reads two profiles at once. */
export async function openInputs(paths: string[], flags: ReadFlags, { worker = false, quiet = false } = {}): Promise<Profile> {
  const profile = await open(
    paths.map((path) => contentOf(path, paths.length > 1)),
    {
      symbols: flags.symbols?.map((path) => contentOf(path)),
      weight: flags.weight,
      member: flags.member,
      threads: flags.loadThread,
      range: flags.loadRange,
      onProgress: showProgress,
      worker,
    },
  );
  clearProgress();
  if (!quiet) profile.notices.forEach(tell);
  return profile;
}

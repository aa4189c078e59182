// Writes results so that a failure leaves no half-written file.

import { randomUUID } from 'node:crypto';
import { createWriteStream, rmSync } from 'node:fs';
import { chmod, realpath, rename, rm, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Writable } from 'node:stream';
import { finished, pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import { chunksOf } from '../client/sources.ts';
import { asError, fail } from '../error.ts';
import { free } from '../node/free.ts';
import { clearProgress } from './terminal.ts';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

export function print(lines: string[]): Promise<void> {
  return toStandardOutput([lines.join('\n') + '\n']);
}

/** Writes the list that is named last in pieces, since all of it may not fit one string. */
export function printJSON(members: object, name?: string, rows: Iterable<unknown> | AsyncIterable<unknown> = []): Promise<void> {
  async function* pieces(): AsyncGenerator<string> {
    let text = JSON.stringify(name ? { ...members, [name]: [] } : members);
    if (name) {
      let separator = '\n';
      text = text.slice(0, -']}'.length);
      for await (const row of rows) {
        text += separator + JSON.stringify(row);
        separator = ',\n';
        if (text.length < 1 << 20) continue;
        yield text;
        text = '';
      }
      text += '\n]}';
    }
    yield `${text}\n`;
  }
  return toStandardOutput(pieces());
}

type Chunks = Iterable<string> | AsyncIterable<string | Uint8Array>;

async function writeAll(chunks: Chunks, to: Writable): Promise<void> {
  to.on('error', () => undefined); // each write reports its own
  for await (const chunk of chunks) {
    const error = await new Promise<Error | null | undefined>((resolve) => to.write(chunk, resolve));
    if (error) throw error;
    if (typeof chunk !== 'string') free(chunk);
  }
}

/** It stays open, since other commands may share its socket. */
async function toStandardOutput(chunks: Chunks): Promise<void> {
  clearProgress();
  await writeAll(chunks, process.stdout).catch((error: unknown) => {
    throw asError(error, 'io', 'cannot write to standard output');
  });
}

/** Fails early, rather than after the long work of reading. */
export async function checkOutput(path: string): Promise<void> {
  if (path === '-') return;
  if ((await stat(path).catch(() => undefined))?.isDirectory()) throw fail('io', `cannot write ${path}: it is a folder`);
  await stat(dirname(path)).catch((error: unknown) => {
    throw asError(error, 'io', `cannot write ${path}`);
  });
}

export async function save(path: string, stream: ReadableStream<Uint8Array>): Promise<void> {
  if (path === '-') return toStandardOutput(chunksOf(stream));
  const copy = async (to: Writable): Promise<void> => {
    if (/\.gz$/i.test(path)) return pipeline(chunksOf(stream), createGzip({ chunkSize: 1 << 20 }), to);
    await writeAll(chunksOf(stream), to);
    await finished(to.end());
  };
  try {
    const existing = await stat(path).catch(() => undefined);
    // A device or a pipe cannot be replaced.
    if (existing && !existing.isFile()) await copy(createWriteStream(path));
    else await replace(existing ? await realpath(path) : path, existing?.mode, copy);
  } catch (error) {
    throw asError(error, 'io', `cannot write ${path}`);
  }
}

async function replace(path: string, mode: number | undefined, copy: (to: Writable) => Promise<void>): Promise<void> {
  const partial = join(dirname(path), `.tracefold-${randomUUID()}.part`);
  const interrupt = (signal: NodeJS.Signals): void => {
    rmSync(partial, { force: true });
    process.kill(process.pid, signal);
  };
  for (const signal of SIGNALS) process.once(signal, interrupt);
  try {
    await copy(createWriteStream(partial, { flags: 'wx', mode, highWaterMark: 8 << 20 }));
    if (mode !== undefined) await chmod(partial, mode);
    await rename(partial, path);
  } finally {
    for (const signal of SIGNALS) process.off(signal, interrupt);
    await rm(partial, { force: true });
  }
}

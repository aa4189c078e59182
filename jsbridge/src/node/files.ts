// Paths and streams as sources.

import { randomUUID } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { type FileHandle, open, readdir, realpath, stat, unlink } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Source } from '../client/platform.ts';

export async function sourcesAt(location: string | URL, given?: string): Promise<Source[]> {
  const path = typeof location === 'string' ? location : fileURLToPath(location);
  const name = given ?? path.replaceAll(sep, '/');
  const status = await stat(path);
  if (status.isDirectory()) return filesIn(path, name.replace(/\/+$/, ''), new Set());
  return [status.isFile() ? fileSource(name, path, status.size) : await spool(name, createReadStream(path))];
}

/** Follows links, but to no folder twice. */
async function filesIn(folder: string, name: string, seen: Set<string>): Promise<Source[]> {
  const real = await realpath(folder);
  if (seen.has(real)) return [];
  seen.add(real);
  const found: Source[][] = [];
  for (const entry of (await readdir(folder)).sort()) {
    const path = join(folder, entry);
    const status = await stat(path).catch(() => undefined); // a link to nothing
    if (status?.isDirectory()) found.push(await filesIn(path, `${name}/${entry}`, seen));
    else if (status?.isFile()) found.push([fileSource(`${name}/${entry}`, path, status.size)]);
  }
  return found.flat();
}

function fileSource(name: string, path: string, size: number): Source {
  const local = resolve(path);
  const read = async (offset: number, length: number): Promise<Uint8Array> => {
    const file = await open(local);
    return readAt(file, offset, length).finally(() => file.close());
  };
  return { name, size, local, read };
}

async function readAt(file: FileHandle, offset: number, length: number): Promise<Uint8Array> {
  const { buffer, bytesRead } = await file.read(new Uint8Array(length), 0, length, offset);
  return buffer.subarray(0, bytesRead);
}

/** The file has no name while it holds data, so nothing is left behind. */
export async function spool(name: string, chunks: AsyncIterable<Uint8Array>): Promise<Source> {
  const path = join(tmpdir(), `tracefold-${randomUUID()}`);
  const file = await open(path, 'wx+', 0o600);
  try {
    await unlink(path);
    for await (const chunk of chunks) await file.appendFile(chunk);
    const { size } = await file.stat();
    return { name, size, local: file.fd, read: (offset, length) => readAt(file, offset, length), release: () => file.close() };
  } catch (error) {
    await file.close();
    throw error;
  }
}

// Paths and streams as sources.

import { isUtf8 } from 'node:buffer';
import { randomUUID } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { type FileHandle, open, readdir, realpath, stat, unlink } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Source } from '../client/platform.ts';
import type { Bytes } from '../protocol.ts';

export async function sourcesAt(location: string | URL, given?: string): Promise<Source[]> {
  const path = typeof location === 'string' ? location : fileURLToPath(location);
  const name = given ?? path.replaceAll(sep, '/');
  const status = await stat(path);
  if (status.isDirectory()) return filesIn(Buffer.from(resolve(path)), name.replace(/\/+$/, ''), new Set());
  return [status.isFile() ? fileSource(name, Buffer.from(resolve(path)), status.size) : await spool(name, createReadStream(path))];
}

/** Follows links, but to no folder twice. Paths are bytes, since a name need not be UTF-8. */
async function filesIn(folder: Buffer, name: string, seen: Set<string>): Promise<Source[]> {
  const real = await realpath(folder, 'latin1');
  if (seen.has(real)) return [];
  seen.add(real);
  const found: Source[][] = [];
  for (const entry of (await readdir(folder, 'buffer')).sort((a, b) => a.compare(b))) {
    const path = Buffer.concat([folder, Buffer.from(sep), entry]);
    const entryName = `${name}/${entry.toString()}`;
    const status = await stat(path).catch(() => undefined); // a link to nothing
    if (status?.isDirectory()) found.push(await filesIn(path, entryName, seen));
    else if (status?.isFile()) found.push([fileSource(entryName, path, status.size)]);
  }
  return found.flat();
}

function fileSource(name: string, path: Buffer, size: number): Source {
  const read = async (offset: number, into: Bytes): Promise<Bytes> => {
    const file = await open(path);
    return readAt(file, offset, into).finally(() => file.close());
  };
  return { name, size, local: isUtf8(path) ? path.toString() : undefined, read };
}

async function readAt(file: FileHandle, offset: number, into: Bytes): Promise<Bytes> {
  const { buffer, bytesRead } = await file.read(into, 0, into.length, offset);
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
    return { name, size, local: file.fd, read: (offset, into) => readAt(file, offset, into), release: () => file.close() };
  } catch (error) {
    await file.close();
    throw error;
  }
}

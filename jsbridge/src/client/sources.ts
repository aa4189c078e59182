// Turns whatever a caller passes as files into sources.

import { asError, fail } from '../error.ts';
import type { Content, Files, NamedContent, Progress } from '../types/api.ts';
import { blobSource } from './blob.ts';
import type { Platform, Source } from './platform.ts';

interface Context {
  platform: Platform;
  report(progress: Progress): void;
  /** Rejects as soon as the task is cancelled. */
  guard<T>(wait: () => Promise<T>): Promise<T>;
}

/** Appends to `sources`, so that the caller can release them after a failure too. */
export async function addSources(sources: Source[], files: Files, unnamed: string, context: Context): Promise<void> {
  const items = isList(files) ? [...files] : [files];
  for (const [index, item] of items.entries()) {
    const { name, data } = isNamed(item) ? item : { name: undefined, data: item };
    const fallback = items.length > 1 ? `${unnamed} ${index + 1}` : unnamed;
    try {
      for (const source of await sourcesOf(data, name, fallback, context)) sources.push(source);
    } catch (error) {
      throw asError(error, 'io', `cannot read ${name ?? (typeof data === 'string' ? data : fallback)}`);
    }
  }
}

function isList(files: Files): files is Iterable<Content | NamedContent> {
  return has(files, Symbol.iterator) && !ArrayBuffer.isView(files);
}

function isNamed(item: Content | NamedContent): item is NamedContent {
  return has(item, 'data') && has(item, 'name');
}

// Objects of another frame fail `instanceof`, so contents are told by their members.
function has(value: unknown, key: PropertyKey): boolean {
  return typeof value === 'object' && value !== null && key in value;
}

async function sourcesOf(data: Content, name: string | undefined, fallback: string, context: Context): Promise<Source[]> {
  if (typeof data === 'string' || data instanceof URL) return context.platform.sourcesAt(data, name);
  if (ArrayBuffer.isView(data)) return [bytesSource(name ?? fallback, new Uint8Array(data.buffer, data.byteOffset, data.byteLength))];
  if (has(data, 'byteLength')) return [bytesSource(name ?? fallback, new Uint8Array(data as ArrayBuffer))];
  if (has(data, 'size') && has(data, 'slice')) {
    const file = data as Blob & Partial<File>;
    return [blobSource(name ?? (file.webkitRelativePath || file.name || fallback), file)];
  }
  if (has(data, 'bodyUsed')) return [await responseSource(data as Response, name, fallback, context)];
  if (has(data, 'getReader')) return [await spool(name ?? fallback, chunksOf(data as ReadableStream<Uint8Array>), 0, context)];
  if (has(data, Symbol.asyncIterator)) return [await spool(name ?? fallback, data as AsyncIterable<Uint8Array>, 0, context)];
  throw fail('usage', `${name ?? fallback} is not a File, Blob, bytes, Response, stream or path`);
}

function bytesSource(name: string, bytes: Uint8Array): Source {
  const read: Source['read'] = (offset, into) => {
    into.set(bytes.subarray(offset, offset + into.length));
    return Promise.resolve(into);
  };
  return { name, size: bytes.length, read };
}

function responseSource(response: Response, given: string | undefined, fallback: string, context: Context): Promise<Source> {
  const name = given ?? ((response.url && new URL(response.url).pathname.split('/').at(-1)) || fallback);
  if (!response.ok) throw fail('io', `cannot read ${name}: the server answered ${response.status} ${response.statusText}`.trimEnd());
  const total = response.headers.has('content-encoding') ? 0 : Number(response.headers.get('content-length'));
  return spool(name, chunksOf(response.body ?? new Blob().stream()), total, context);
}

function spool(name: string, chunks: AsyncIterable<Uint8Array>, total: number, context: Context): Promise<Source> {
  async function* counted(): AsyncGenerator<Uint8Array> {
    const iterator = chunks[Symbol.asyncIterator]();
    try {
      for (let loaded = 0; ;) {
        const next = await context.guard(() => iterator.next());
        if (next.done) return;
        if (!ArrayBuffer.isView(next.value)) throw fail('usage', `the stream ${name} must give bytes, not text`);
        loaded += next.value.byteLength;
        context.report({ phase: 'receive', loaded, total: total < loaded ? 0 : total });
        yield next.value;
      }
    } finally {
      iterator.return?.().catch(() => undefined);
    }
  }
  return context.platform.spool(name, counted());
}

/** Safari's streams cannot be iterated, and no stream's own iterator can stop during a read. */
export function chunksOf<T>(stream: ReadableStream<T>): AsyncIterable<T> {
  const reader = stream.getReader();
  const iterator: AsyncIterator<T> = {
    next: () => reader.read() as Promise<IteratorResult<T>>,
    return: () => reader.cancel().then(() => ({ done: true, value: undefined })),
  };
  return { [Symbol.asyncIterator]: () => iterator };
}

/** The reverse of chunksOf. */
export function streamOf<T>(chunks: AsyncIterable<T>): ReadableStream<T> {
  const iterator = chunks[Symbol.asyncIterator]();
  return new ReadableStream<T>({
    async pull(controller): Promise<void> {
      const next = await iterator.next();
      if (next.done) controller.close();
      else controller.enqueue(next.value);
    },
    cancel: async (): Promise<void> => void (await iterator.return?.()),
  });
}

// Answers an engine's requests for the bytes of its inputs.

import { fail } from '../error.ts';
import type { Bytes, ClientCalls, FileRef } from '../protocol.ts';
import type { Progress } from '../types/api.ts';
import type { Platform, Source } from './platform.ts';

/** The compressed bytes to inflate at once: few enough to keep a page responsive. */
const INFLATE_STEP = 128 << 10;
const READ_STEP = 1 << 20;

/** The files of one call. */
interface Batch {
  loaded: number;
  total: number;
  report(progress: Progress): void;
  inflations: Map<number, Inflation>;
}

export class Feeder implements ClientCalls {
  readonly #platform: Platform;
  readonly #files = new Map<number, { source: Source; batch: Batch }>();
  #lastId = 0;

  constructor(platform: Platform) {
    this.#platform = platform;
  }

  /** Offers the sources to the engine while `use` runs. */
  async lend<T>(sources: Source[], report: Batch['report'], use: (files: FileRef[]) => Promise<T>): Promise<T> {
    const batch: Batch = { loaded: 0, total: sources.reduce((sum, { size }) => sum + size, 0), report, inflations: new Map() };
    const files = sources.map((source) => {
      this.#files.set(++this.#lastId, { source, batch });
      return { id: this.#lastId, name: source.name, size: source.size, local: source.local };
    });
    try {
      report({ phase: 'read', loaded: 0, total: batch.total });
      const result = await use(files);
      report({ phase: 'read', loaded: batch.total, total: batch.total });
      return result;
    } finally {
      for (const { id } of files) this.#files.delete(id);
      for (const inflation of batch.inflations.values()) inflation.stop();
    }
  }

  async read(file: number, offset: number, into: Bytes): Promise<Bytes> {
    const { source, batch } = this.#find(file);
    const bytes = await source.read(offset, into);
    if (this.#files.has(file)) advance(batch, bytes.length);
    return bytes;
  }

  async inflate(file: number, stream: number, into: Bytes): Promise<Bytes> {
    const { source, batch } = this.#find(file);
    const inflation = batch.inflations.get(stream) ?? new Inflation(this.#platform.gunzip(this.#chunks(file, source.size)));
    batch.inflations.set(stream, inflation);
    return inflation.fill(into);
  }

  /** The engine answers calls in order, so the bytes are the oldest batch's. */
  async progress(bytes: number): Promise<void> {
    const [oldest] = this.#files.values();
    if (oldest) advance(oldest.batch, bytes);
    return Promise.resolve();
  }

  async *#chunks(file: number, size: number): AsyncGenerator<Bytes> {
    for (let offset = 0; offset < size; offset += READ_STEP) {
      const block = await this.read(file, offset, new Uint8Array(Math.min(READ_STEP, size - offset)));
      for (let at = 0; at < block.length; at += INFLATE_STEP) yield block.subarray(at, at + INFLATE_STEP);
    }
  }

  #find(file: number): { source: Source; batch: Batch } {
    const found = this.#files.get(file);
    if (!found) throw fail('io', 'the file is no longer open');
    return found;
  }
}

/** Packs chunks of any size into the engine's buffers, in the order that it sends them. */
class Inflation {
  readonly #chunks: AsyncIterator<Uint8Array, unknown>;
  #rest: Uint8Array = new Uint8Array();
  #queue: Promise<Bytes> = Promise.resolve(new Uint8Array());

  constructor(chunks: AsyncIterable<Uint8Array>) {
    this.#chunks = chunks[Symbol.asyncIterator]();
  }

  fill(into: Bytes): Promise<Bytes> {
    return (this.#queue = this.#queue.then(async () => {
      let filled = 0;
      while (filled < into.length) {
        if (this.#rest.length === 0) {
          const next = await this.#chunks.next();
          if (next.done) break;
          this.#rest = next.value;
        }
        const part = this.#rest.subarray(0, into.length - filled);
        into.set(part, filled);
        [this.#rest, filled] = [this.#rest.subarray(part.length), filled + part.length];
      }
      return into.subarray(0, filled);
    }));
  }

  stop(): void {
    this.#chunks.return?.().catch(() => undefined);
  }
}

/** Some bytes are read twice, so only the end of the call completes the count. */
function advance(batch: Batch, bytes: number): void {
  batch.loaded = Math.min(batch.loaded + bytes, Math.floor(batch.total * 0.99));
  batch.report({ phase: 'read', loaded: batch.loaded, total: batch.total });
}

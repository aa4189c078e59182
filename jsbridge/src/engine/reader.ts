// Brings the bytes of inputs into wasm memory. The client reads and inflates
// ahead on its own thread while Go parses.

import type { Bytes, ClientCalls, FileRef, LocalFiles } from '../protocol.ts';

const BLOCK = 1 << 20;
const BLOCKS_AHEAD = 3;
const BLOCKS_KEPT = 16;
const PROGRESS_STEP = 4 << 20;

type Target = () => Uint8Array;

interface Inflation {
  ahead: Promise<Bytes>[];
  rest: Bytes;
  pieces: number;
}

export class Reader {
  readonly #client: ClientCalls;
  readonly #local?: LocalFiles;
  #files = new Map<number, FileRef>();
  /** In the order of their last use. */
  readonly #blocks = new Map<string, Promise<Bytes>>();
  readonly #inflations = new Map<number, Inflation>();
  #spare: ArrayBuffer[] = [];
  #untold = 0;

  constructor(client: ClientCalls, local?: LocalFiles) {
    this.#client = client;
    this.#local = local;
  }

  begin(files: FileRef[]): void {
    this.#files = new Map(files.map((file) => [file.id, file]));
  }

  end(): void {
    this.#blocks.clear();
    this.#spare = [];
    this.#inflations.clear();
    this.#local?.release();
  }

  /** Fills some of the target, and tells how much. */
  read(id: number, offset: number, target: Target): number | Promise<number> {
    const file = this.#files.get(id);
    if (!file) throw new Error('the file is no longer open');
    if (file.local === undefined || !this.#local) return this.#readRemote(file, offset, target);
    const length = this.#local.read(file.local, target(), offset);
    if ((this.#untold += length) >= PROGRESS_STEP) {
      void this.#client.progress(this.#untold).catch(() => undefined);
      this.#untold = 0;
    }
    return length;
  }

  async #readRemote(file: FileRef, offset: number, target: Target): Promise<number> {
    const index = Math.floor(offset / BLOCK);
    const sequential = this.#blocks.has(`${file.id} ${index - 1}`);
    const block = this.#block(file, index);
    for (let next = index + 1; sequential && next <= index + BLOCKS_AHEAD && next * BLOCK < file.size; next++) void this.#block(file, next);
    return copy((await block).subarray(offset % BLOCK), target());
  }

  #block(file: FileRef, index: number): Promise<Bytes> {
    const key = `${file.id} ${index}`;
    const block = this.#blocks.get(key) ?? quiet(this.#client.read(file.id, index * BLOCK, this.#buffer(file.size - index * BLOCK)));
    this.#blocks.delete(key);
    this.#blocks.set(key, block);
    const [oldest = ''] = this.#blocks.keys();
    if (this.#blocks.size > BLOCKS_KEPT) {
      this.#blocks.get(oldest)?.then(
        (bytes) => this.#recycle(bytes),
        () => undefined,
      );
      this.#blocks.delete(oldest);
    }
    return block;
  }

  #buffer(wanted: number): Bytes {
    return wanted < BLOCK ? new Uint8Array(wanted) : new Uint8Array(this.#spare.pop() ?? new ArrayBuffer(BLOCK));
  }

  #recycle({ buffer }: Bytes): void {
    if (buffer.byteLength === BLOCK) this.#spare.push(buffer);
  }

  /** Fills some of the target with a gzip file's content, and tells how much: 0 at its end. */
  async inflate(file: number, stream: number, target: Target): Promise<number> {
    const state = this.#inflations.get(stream) ?? { ahead: [], rest: new Uint8Array(), pieces: 0 };
    this.#inflations.set(stream, state);
    if (state.rest.length === 0) {
      // Most streams only look at the first bytes.
      while (state.ahead.length <= Math.min(state.pieces, BLOCKS_AHEAD))
        state.ahead.push(quiet(this.#client.inflate(file, stream, this.#buffer(BLOCK))));
      const used = state.rest;
      state.rest = (await state.ahead.shift()) ?? new Uint8Array();
      this.#recycle(used);
      state.pieces++;
    }
    const length = copy(state.rest, target());
    state.rest = state.rest.subarray(length);
    return length;
  }
}

function copy(from: Uint8Array, to: Uint8Array): number {
  const part = from.subarray(0, to.length);
  to.set(part);
  return part.length;
}

/** Lets a read that nobody comes to need fail unnoticed. */
function quiet<T>(promise: Promise<T>): Promise<T> {
  promise.catch(() => undefined);
  return promise;
}

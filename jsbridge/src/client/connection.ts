// The life of one engine, in a worker or on this thread.

import { decode, encode } from '@msgpack/msgpack';
import { Channel } from '../channel.ts';
import { Engine } from '../engine/engine.ts';
import { asError, fail, type TracefoldError } from '../error.ts';
import type { ClientCalls, EngineCalls, FileRef, Reply } from '../protocol.ts';
import type { Files, Progress, TaskOptions } from '../types/api.ts';
import { Feeder } from './feeder.ts';
import type { Platform, Source, WorkerPort } from './platform.ts';
import { addSources } from './sources.ts';

export class Connection {
  readonly #platform: Platform;
  readonly #feeder: Feeder;
  readonly #worker?: WorkerPort;
  #engine?: EngineCalls;
  readonly #started: Promise<void>;
  readonly #waiting = new Set<(error: TracefoldError) => void>();
  #ended?: TracefoldError;
  #terminated?: Promise<unknown>;

  constructor(platform: Platform, module: Promise<WebAssembly.Module>, worker?: WorkerPort) {
    this.#platform = platform;
    this.#feeder = new Feeder(platform);
    this.#worker = worker;
    if (worker) {
      const channel = new Channel<ClientCalls, EngineCalls>(worker, this.#feeder);
      this.#engine = { start: (...args) => channel.call('start', ...args), call: (...args) => channel.call('call', ...args) };
      worker.onDeath((cause) => void this.end(fail(/memory/i.test(cause) ? 'out-of-memory' : 'internal', `the worker stopped: ${cause}`)));
      worker.setBusy(false);
    } else {
      this.#engine = new Engine(this.#feeder, platform.localFiles?.());
    }
    this.#started = module.then((compiled) => this.#engine?.start(compiled));
    this.#started.catch((error: unknown) => this.end(asError(error, 'internal')));
  }

  get ended(): boolean {
    return this.#ended !== undefined;
  }

  /** A busy worker sees no message, so it is stopped from outside. */
  async end(reason: TracefoldError): Promise<void> {
    this.#ended ??= reason;
    this.#engine = undefined;
    for (const reject of this.#waiting) reject(this.#ended);
    this.#worker?.setBusy(true);
    await (this.#terminated ??= this.#worker?.terminate());
  }

  /** Settles as the task does, or when the connection ends. */
  async guard<T>(task: () => Promise<T>): Promise<T> {
    if (this.#ended) throw this.#ended;
    let reject: (error: TracefoldError) => void = () => undefined;
    const ended = new Promise<never>((_, rejectEnded) => (reject = rejectEnded));
    this.#waiting.add(reject);
    this.#worker?.setBusy(true);
    try {
      return await Promise.race([task(), ended]);
    } finally {
      this.#waiting.delete(reject);
      this.#worker?.setBusy(this.#waiting.size > 0 || this.ended);
    }
  }

  /** Returns the decoded message and the bulk data. */
  call<T>(method: string, request: unknown = {}, inputs: FileRef[] = [], symbols: FileRef[] = []): Promise<[T, Reply]> {
    return this.guard(async () => {
      const message = encodeRequest(request);
      await this.#started;
      const [reply, ...bulk] = (await this.#engine?.call({ method, message, inputs, symbols })) ?? [];
      return [(reply?.length ? decode(reply) : undefined) as T, bulk];
    });
  }

  /** Is `call` for a method that reads files. */
  callWithFiles<T>(
    method: string,
    request: unknown,
    files: { inputs?: Files; symbols?: Files },
    onProgress: TaskOptions['onProgress'],
  ): Promise<T> {
    const report = (progress: Progress): void => {
      if (this.#ended) throw this.#ended;
      onProgress?.(progress);
    };
    const context = { platform: this.#platform, report, guard: this.guard.bind(this) };
    return this.guard(async () => {
      const sources: Source[] = [];
      try {
        if (files.inputs !== undefined) await addSources(sources, files.inputs, 'input', context);
        const inputs = sources.length;
        if (files.symbols !== undefined) await addSources(sources, files.symbols, 'symbols', context);
        const [result] = await this.#feeder.lend(sources, report, (refs) =>
          this.call<T>(method, request, refs.slice(0, inputs), refs.slice(inputs)),
        );
        return result;
      } finally {
        // A worker that is being stopped may still be reading.
        await this.#terminated;
        await Promise.all(sources.map(async (source) => source.release?.()));
      }
    });
  }
}

function encodeRequest(request: unknown): Uint8Array {
  try {
    return encode(request, { ignoreUndefined: true });
  } catch (error) {
    throw asError(error, 'usage', 'the options must be plain data');
  }
}

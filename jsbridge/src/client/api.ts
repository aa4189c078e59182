// The functions of the package, on any platform.

import { asError, fail } from '../error.ts';
import type { Configuration, Entry, Files, Input, OpenOptions, Profile, TaskOptions } from '../types/api.ts';
import { Connection } from './connection.ts';
import type { Platform } from './platform.ts';
import { type Noticed, OpenProfile } from './profile.ts';
import { depthTraceMessage, toMessage } from './requests.ts';

export const compare = OpenProfile.compare.bind(OpenProfile);
export const exportComparison = OpenProfile.exportComparison.bind(OpenProfile);

export class Api {
  readonly #platform: Platform;
  #configuration: Configuration = {};
  /** All engines share it, and with it the code that the JavaScript engine has optimized. */
  #module?: Promise<WebAssembly.Module>;
  /** After `configure`, a worker waits for the next task. */
  #spare?: Connection;

  constructor(platform: Platform) {
    this.#platform = platform;
  }

  /** Says where the package's files are, and starts loading them so that the next `open` need not wait. */
  readonly configure = (configuration: Configuration = {}): void => {
    this.#configuration = configuration;
    this.#module = undefined;
    void this.#spare?.end(fail('closed', 'the configuration has changed'));
    this.#spare = this.#connect(true);
  };

  /** Reads one profile, or several as one. */
  readonly open = (input: Input, options: OpenOptions = {}): Promise<Profile> => {
    const { symbols, resolver, onProgress, signal, worker, ...rest } = options;
    return this.#run({ signal, worker }, async (connection) => {
      if (input === undefined || input === null) throw fail('usage', '`open` needs an input');
      const [inputs, depthTrace] =
        typeof input === 'object' && 'depthTrace' in input ? [undefined, depthTraceMessage(input.depthTrace)] : [input];
      const opened = await connection.callWithFiles<Noticed>('open', { ...toMessage(rest), depthTrace }, { inputs, symbols }, onProgress);
      const profile = new OpenProfile(connection, opened);
      if (resolver) await profile.symbolize(undefined, { resolver });
      return profile;
    });
  };

  /** Returns the profiles among files, folders and archives, without reading them. */
  readonly list = (inputs: Files, options: TaskOptions = {}): Promise<Entry[]> =>
    this.#run(options, async (connection) => {
      const { entries } = await connection.callWithFiles<{ entries: Entry[] }>('list', {}, { inputs }, options.onProgress);
      void connection.end(fail('closed', 'the list is complete'));
      return entries;
    });

  async #run<T>({ signal, worker = true }: TaskOptions, task: (connection: Connection) => Promise<T>): Promise<T> {
    const cancelled = fail('cancelled', 'cancelled');
    if (signal?.aborted) throw cancelled;
    const spare = worker ? this.#spare : undefined;
    const connection = spare && !spare.ended ? spare : this.#connect(worker);
    if (spare) this.#spare = undefined;
    const cancel = (): void => void connection.end(cancelled);
    signal?.addEventListener('abort', cancel);
    try {
      return await task(connection);
    } catch (error) {
      await connection.end(asError(error, 'internal'));
      throw signal?.aborted ? cancelled : asError(error, 'internal');
    } finally {
      signal?.removeEventListener('abort', cancel);
      if (spare) this.#spare ??= this.#connect(true);
    }
  }

  #connect(inWorker: boolean): Connection {
    try {
      const worker = inWorker ? this.#platform.spawn(this.#configuration) : undefined;
      return new Connection(this.#platform, (this.#module ??= this.#compile()), worker);
    } catch (error) {
      throw asError(error, 'io', 'cannot start the worker');
    }
  }

  async #compile(): Promise<WebAssembly.Module> {
    const { wasm } = this.#configuration;
    try {
      return wasm instanceof WebAssembly.Module ? wasm : await this.#platform.compile(wasm);
    } catch (error) {
      this.#module = undefined; // so that the next task tries again
      throw asError(error, 'io', 'cannot load tracefold.wasm');
    }
  }
}

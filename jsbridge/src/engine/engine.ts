// Runs the Go core. The other side of this boundary is jsbridge/bridge_js.go.

import { buildId, newGo } from 'go-runtime';
import { asError, fail, type Failure, TracefoldError } from '../error.ts';
import { inTurn } from '../inTurn.ts';
import type { Call, ClientCalls, EngineCalls, LocalFiles, Reply } from '../protocol.ts';
import { Reader } from './reader.ts';

/** A number of bytes, or the text of an error. */
type Count = number | string;

/** What Go finds under the global name `host`. */
interface Host {
  read(file: number, offset: number, address: number, length: number): Count | Promise<Count>;
  inflate(file: number, stream: number, address: number, length: number): Count | Promise<Count>;
  wait(count: Promise<Count>, resume: (count: Count) => void): void;
  /** Adds a part to the reply. */
  take(address: number, length: number): void;
  /** Go sets these two when it starts. */
  buildId?: string;
  call?: (call: Call, done: (failure: Failure | null) => void) => void;
}

const OUT_OF_MEMORY =
  'the profile needs more than the 4 GiB of memory that WebAssembly has, or than this machine can give; ' +
  'load fewer threads or, of trace events, a time range';

export class Engine implements EngineCalls {
  readonly #reader: Reader;
  readonly #host: Host;
  #memory?: WebAssembly.Memory;
  readonly #inTurn = inTurn();
  #crash?: TracefoldError;
  #rejectCall?: (error: TracefoldError) => void;
  #reply: Reply = [];
  #log = '';

  constructor(client: ClientCalls, local?: LocalFiles) {
    this.#reader = new Reader(client, local);
    // Memory may grow, and so move, before an asynchronous read ends.
    const at = (address: number, length: number) => (): Uint8Array<ArrayBuffer> =>
      new Uint8Array(this.#memory?.buffer ?? new ArrayBuffer(0), address, length);
    this.#host = {
      read: (file, offset, address, length) => counted(() => this.#reader.read(file, offset, at(address, length))),
      inflate: (file, stream, address, length) => counted(() => this.#reader.inflate(file, stream, at(address, length))),
      wait: (count, resume) => void count.then(resume).catch((error: unknown) => this.#stop(String(error))),
      take: (address, length): void => {
        try {
          this.#reply.push(at(length && address, length)().slice());
        } catch {
          this.#rejectCall?.(fail('out-of-memory', 'there is no memory for a copy of the result'));
        }
      },
    };
  }

  start(module: WebAssembly.Module): Promise<void> {
    return this.#enqueue(async () => {
      const decoder = new TextDecoder();
      const writeSync = (_: number, text: Uint8Array): void => {
        if (this.#log.length < 2000) this.#log += decoder.decode(text);
      };
      const globals = { host: this.#host, crypto, performance, TextEncoder, TextDecoder, Object, Array, Uint8Array, Date };
      // Go's only timers are for giving memory back, which wasm cannot. They would just keep a program running.
      const go = newGo(globals, { writeSync }, () => undefined);
      // With one thread, a concurrent collection drags on, and slows every write of a pointer meanwhile.
      go.env = { GODEBUG: 'gcstoptheworld=1' };
      go.exit = (): void => this.#stop(this.#log);
      const instance = await WebAssembly.instantiate(module, go.importObject);
      this.#memory = instance.exports.mem as WebAssembly.Memory;
      go.run(instance).catch((error: unknown) => this.#stop(String(error)));
      if (this.#host.buildId !== buildId)
        this.#crash ??= fail('internal', 'tracefold.wasm and the scripts come from different builds; reload, or serve them together');
    });
  }

  call(call: Call): Promise<Reply> {
    return this.#enqueue(async () => {
      this.#reader.begin([...call.inputs, ...call.symbols]);
      try {
        return await new Promise<Reply>((resolve, reject) => {
          this.#rejectCall = reject;
          this.#host.call?.(call, (failure) => (failure ? reject(new TracefoldError(failure)) : resolve(this.#reply)));
        });
      } finally {
        this.#reply = [];
        this.#reader.end();
      }
    });
  }

  #enqueue<T>(task: () => Promise<T>): Promise<T> {
    return this.#inTurn(async () => {
      if (this.#crash) throw this.#crash;
      try {
        return await task();
      } catch (error) {
        // An exception that crosses Go's frames leaves its runtime unusable.
        if (!(error instanceof TracefoldError)) this.#stop(String(error));
        throw this.#crash ?? asError(error, 'internal');
      }
    });
  }

  #stop(cause: string): void {
    this.#crash ??= /out of memory|cannot allocate|could not allocate/i.test(cause)
      ? fail('out-of-memory', OUT_OF_MEMORY)
      : fail('internal', `the core stopped: ${cause.split('\n\n')[0]}`);
    this.#rejectCall?.(this.#crash);
  }
}

function counted(read: () => number | Promise<number>): Count | Promise<Count> {
  const describe = (error: unknown): string => asError(error, 'io').message;
  try {
    const count = read();
    return typeof count === 'number' ? count : count.catch(describe);
  } catch (error) {
    return describe(error);
  }
}

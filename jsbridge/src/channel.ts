// Calls in both directions over a worker's port.

import { asError, type Failure, TracefoldError } from './error.ts';

export interface Port {
  post(message: unknown, transfer: ArrayBuffer[]): void;
  listen(receive: (message: unknown) => void): void;
}

type Methods<T> = Record<keyof T, (...args: never[]) => Promise<unknown>>;
type Message = { id: number; method: string; args: never[] } | { id: number; result?: unknown; failure?: Failure };

export class Channel<Local extends Methods<Local>, Remote extends Methods<Remote>> {
  readonly #port: Port;
  readonly #local: Local;
  readonly #waiting = new Map<number, { resolve: (result: never) => void; reject: (error: Error) => void }>();
  #lastId = 0;

  constructor(port: Port, local: Local) {
    this.#port = port;
    this.#local = local;
    port.listen((message) => void this.#receive(message as Message));
  }

  call<Name extends keyof Remote & string>(method: Name, ...args: Parameters<Remote[Name]>): Promise<Awaited<ReturnType<Remote[Name]>>> {
    return new Promise((resolve, reject) => {
      const id = ++this.#lastId;
      this.#port.post({ id, method, args }, buffersOf(args));
      this.#waiting.set(id, { resolve, reject });
    });
  }

  async #receive(message: Message): Promise<void> {
    const { id } = message;
    if (!('method' in message)) {
      const waiting = this.#waiting.get(id);
      this.#waiting.delete(id);
      if (message.failure) waiting?.reject(new TracefoldError(message.failure));
      else waiting?.resolve(message.result as never);
      return;
    }
    try {
      const result = await this.#local[message.method as keyof Local](...message.args);
      this.#port.post({ id, result }, buffersOf(result));
    } catch (error) {
      const { code, message, file, offset } = asError(error, 'internal');
      this.#port.post({ id, failure: { code, message, file, offset } }, []);
    }
  }
}

/** Bytes that are passed by themselves or in a list change hands. Those within an object are copied. */
function buffersOf(value: unknown): ArrayBuffer[] {
  return [value].flat().flatMap((part) => (part instanceof Uint8Array ? [part.buffer as ArrayBuffer] : []));
}

// What passes between the client, which holds the inputs, and the engine, which
// runs the Go core. They are on two threads, or on one.

/** A view from the start of a buffer that nothing else uses. */
export type Bytes = Uint8Array<ArrayBuffer>;

/** An input as the engine sees it. */
export interface FileRef {
  id: number;
  name: string;
  size: number;
  /** A path or descriptor that the engine reads by itself. */
  local?: string | number;
}

/** One request to core/service. The message is MessagePack. */
export interface Call {
  method: string;
  message: Uint8Array;
  inputs: FileRef[];
  symbols: FileRef[];
}

/** A MessagePack message, and then any bulk data. */
export type Reply = Bytes[];

export interface EngineCalls {
  start(module: WebAssembly.Module): Promise<void>;
  call(call: Call): Promise<Reply>;
}

/** A few buffers go to and fro, since browsers are slow to free them. Each result takes the place of `into`. */
export interface ClientCalls {
  read(file: number, offset: number, into: Bytes): Promise<Bytes>;
  /** The next piece of a gzip file's content, empty at its end. A new stream number starts from the beginning. */
  inflate(file: number, stream: number, into: Bytes): Promise<Bytes>;
  /** How many bytes the engine has read by itself since it last told. */
  progress(bytes: number): Promise<void>;
}

/** Reads the files that have a `local`. */
export interface LocalFiles {
  read(file: string | number, into: Uint8Array, offset: number): number;
  release(): void;
}

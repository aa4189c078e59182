import type { Port } from '../channel.ts';
import type { Bytes, LocalFiles } from '../protocol.ts';
import type { Configuration } from '../types/api.ts';

/** One input that can be read again and at any offset. */
export interface Source {
  name: string;
  size: number;
  local?: string | number;
  /** Returns as many bytes as `into` has, in its buffer or a new one. */
  read(offset: number, into: Bytes): Promise<Bytes>;
  release?(): Promise<void>;
}

export interface WorkerPort extends Port {
  /** Is called if the worker fails to load or dies. */
  onDeath(report: (cause: string) => void): void;
  /** Only a busy worker keeps a program running. */
  setBusy(busy: boolean): void;
  terminate(): Promise<unknown>;
}

/** What browsers and Node do differently. */
export interface Platform {
  compile(url: string | URL | undefined): Promise<WebAssembly.Module>;
  spawn(configuration: Configuration): WorkerPort;
  sourcesAt(path: string | URL, name?: string): Promise<Source[]>;
  /** Stores a stream, since readers go back and forth. */
  spool(name: string, chunks: AsyncIterable<Uint8Array>): Promise<Source>;
  gunzip(chunks: AsyncIterable<Bytes>): AsyncIterable<Uint8Array>;
  localFiles?(): LocalFiles;
}

// What `open` takes and gives.

import type { Columns } from './columns.ts';
import type { DepthTrace } from './depthTrace.ts';
import type { Info, InfoOptions } from './info.ts';
import type { ModuleStatus, SymbolResolver } from './symbols.ts';
import type { Selection, View, ViewRequest } from './views.ts';

/** The content of one file. A string or `file:` URL is the path of a file or folder, in Node only. */
export type Content =
  Blob | ArrayBuffer | ArrayBufferView | Response | ReadableStream<Uint8Array> | AsyncIterable<Uint8Array> | string | URL;

/** A file with the name that messages show. The files of a folder need their paths, with `/` between the parts. */
export interface NamedContent {
  name: string;
  data: Content;
}

/** One file or several. A `File` goes by its `webkitRelativePath`, if it has one. */
export type Files = Content | NamedContent | Iterable<Content | NamedContent>;

export type Input = Files | { depthTrace: DepthTrace };

export interface Progress {
  /** A stream is received before it is read. */
  phase: 'receive' | 'read';
  /** In bytes. `total` is 0 where it is not known. */
  loaded: number;
  total: number;
}

export interface TaskOptions {
  onProgress?: (progress: Progress) => void;
  /** Aborting rejects with the code `cancelled`. */
  signal?: AbortSignal;
  /** False runs on the calling thread, and blocks it. The default is a worker for each profile. */
  worker?: boolean;
}

export interface OpenOptions extends TaskOptions {
  /** Binaries and symbol files, also in folders and archives. */
  symbols?: Files;
  /** Is asked for the addresses that `symbols` leave without names. */
  resolver?: SymbolResolver;
  /** One of `Info.weights`, where the input has several. */
  weight?: string;
  /** One profile among those in an archive or folder; see `list`. The default is all, as one. */
  member?: string;
  /** Load only these threads, by id or name, to save memory. */
  threads?: (string | number)[];
  /** Load only these ms, counted from the input's first event, to save memory. */
  range?: [start: number, end: number];
}

/** One profile among the inputs. */
export interface Entry {
  /** The value of `member` that opens it alone. */
  name: string;
  /** Empty for a file that cannot be read; opening it tells why. */
  format: string;
}

export type ExportFormat = 'firefox' | 'jslb' | 'folded' | 'pprof' | 'speedscope' | 'chrome';

export interface ExportOptions extends Selection {
  /** Join the samples within each slot of this many ms. Every stack keeps its total. */
  resolution?: number;
  /** Remove URLs, file paths, screenshots and preference values. */
  sanitize?: boolean;
}

export interface SymbolizeOptions {
  resolver?: SymbolResolver;
  onProgress?: (progress: Progress) => void;
}

/** An open profile. Its calls are answered in order. */
export interface Profile {
  /** What was missing from the input or left unread, in words. */
  readonly notices: string[];
  info(options?: InfoOptions): Promise<Info>;
  /** The result belongs to the caller and outlives `close`. */
  columns(selection?: Selection): Promise<Columns>;
  view(request?: ViewRequest): Promise<View>;
  /** The stream is written as it is read, so keep the profile open until it ends. */
  export(format?: ExportFormat, options?: ExportOptions): Promise<ReadableStream<Uint8Array>>;
  /** Attaches more symbols. After a failure the profile is as it was. Node ids and function indexes start anew. */
  symbolize(files?: Files, options?: SymbolizeOptions): Promise<ModuleStatus[]>;
  /** A `.syms.json` with the symbols of just this profile's addresses. */
  exportSymbols(): Promise<ReadableStream<Uint8Array>>;
  /** Frees the memory. Calls that are under way reject with the code `closed`. */
  close(): Promise<void>;
}

export interface Configuration {
  /** Where `tracefold.wasm` is, or the module itself. The default lies beside the package's script. */
  wasm?: string | URL | WebAssembly.Module;
  /** Where `worker.js` is, in a browser. */
  workerURL?: string | URL;
}

// Modules and symbols. These mirror the structs in core/symbolize.

/** One function at an address. */
export interface SymbolFrame {
  /** C++ and Rust names may be mangled. */
  function: string | null;
  file?: string | null;
  /** In an outer frame, the line of the inlined call. */
  line?: number | null;
}

/** What is known of one address. */
export interface ResolvedSymbol {
  /** Innermost first, ending with the function that was compiled. */
  frames: SymbolFrame[];
  /** Where that function's code begins, counted as the addresses are. */
  start?: number | null;
  size?: number | null;
}

/** A binary that the profile has addresses in. An id is '' where the recording has none. */
export interface Module {
  /** Indexes `libs`, or is -1 for JIT code that a perf map names. */
  lib: number;
  name: string;
  path: string;
  debugName: string;
  arch: string;
  breakpadId: string;
  /** On Linux, the whole build id in hex. */
  codeId: string;
}

export interface ModuleStatus {
  module: Module;
  state: 'resolved' | 'missing' | 'mismatched';
  /** The number of distinct addresses, and of those that have no name. */
  addresses: number;
  unresolved: number;
  /** The file that gave the symbols, or else the one that was refused, or ''. */
  file: string;
  /** The ids of a mismatched module and of `file`. */
  wantedId: string;
  foundId: string;
  /** Why a file was of no use, or ''. */
  message: string;
}

/** The addresses of one module that have no name. */
export interface SymbolRequest {
  module: Module;
  /** Ascending. They count from the first load segment (ELF) or from __TEXT (Mach-O). */
  addresses: number[];
  /** The addresses are offsets into the module's file instead, as perf and pprof record them. */
  fileOffsets: boolean;
}

/** A resolver's result as it crosses to the core. */
export interface SymbolAnswer {
  lib: number;
  addresses: number[];
  symbols: (ResolvedSymbol | null)[];
}

/** Returns a symbol or null for each address, or null for a module that it does not know. */
export type SymbolResolver = (request: SymbolRequest) => (ResolvedSymbol | null)[] | null | Promise<(ResolvedSymbol | null)[] | null>;

/** The compiling toolchain's wasm_exec.js, which the build wraps so that it sees no globals but those it is given. */
declare module 'go-runtime' {
  interface Go {
    importObject: WebAssembly.Imports;
    env: Record<string, string>;
    exit: (code: number) => void;
    run(instance: WebAssembly.Instance): Promise<void>;
  }
  export function newGo(
    globals: Record<string, unknown>,
    log: { writeSync(descriptor: number, text: Uint8Array): void },
    setTimeout: () => void,
  ): Go;
  /** Tells this build's scripts and wasm from another's. */
  export const buildId: string;
}

import { closeSync, openSync, readSync } from 'node:fs';
import type { LocalFiles } from '../protocol.ts';

/** A folder may hold more files than a process may open. */
const MAX_OPEN = 64;

export class LocalReader implements LocalFiles {
  readonly #open = new Map<string, number>();

  read(file: string | number, into: Uint8Array, offset: number): number {
    return readSync(typeof file === 'number' ? file : this.#descriptor(file), into, 0, into.length, offset);
  }

  #descriptor(path: string): number {
    let descriptor = this.#open.get(path);
    if (descriptor === undefined) {
      if (this.#open.size === MAX_OPEN) this.release();
      descriptor = openSync(path, 'r');
      this.#open.set(path, descriptor);
    }
    return descriptor;
  }

  release(): void {
    for (const descriptor of this.#open.values()) closeSync(descriptor);
    this.#open.clear();
  }
}

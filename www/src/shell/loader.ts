// Keeps the open profiles in step with the scene. What is open stays so until
// its replacement is ready, so a failure or a cancel loses nothing.

import { TracefoldError, type Entry, type NamedContent, type Progress } from 'tracefold';
import { openSide, rememberSymbols, type Side } from '../model/side.ts';
import type { Source } from '../model/state.ts';
import { baseName, plural } from '../model/text.ts';

export interface LoaderHost {
  /** Resolves to the members that the user chose; see `pickMembers`. */
  pick(entries: Entry[], mayCompare: boolean, signal: AbortSignal): Promise<string[]>;
  /** Resolves to the part that the user chose of a profile that is too large; see `askPart`. */
  askPart(signal: AbortSignal): Promise<Source['part']>;
  /** Without a title, the work has ended or waits for the user. */
  working(title?: string): void;
  progress(progress: Progress): void;
}

const cancelled = (): Error => new TracefoldError({ code: 'cancelled', message: 'cancelled' });

function describe({ files = [], urls = [], member }: Source): string {
  const names = member ? [member] : [...files.map(({ name }) => name), ...urls];
  return names.length === 1 ? baseName(names[0] ?? '') : plural(names.length, 'file');
}

export class Loader {
  /** None, one, or the two of a comparison. */
  sides: Side[] = [];
  readonly #host: LoaderHost;
  #task?: AbortController;

  constructor(host: LoaderHost) {
    this.#host = host;
  }

  cancel(): void {
    this.#task?.abort(cancelled());
    this.#task = undefined;
    this.#host.working();
  }

  /** Afterwards the sides' sources may name a member where those given did not. */
  load(sources: Source[]): Promise<void> {
    return this.#run(async (signal) => {
      const [wanted, sides] = [[...sources], [] as Side[]];
      try {
        for (let source = wanted[0]; source; source = wanted[sides.length]) {
          const open = this.sides.find((side) => side.source === source);
          const side = open ?? (await this.#open(source, signal));
          if (!Array.isArray(side)) sides.push(side);
          else {
            this.#host.working();
            const members = await this.#host.pick(side, wanted.length === 1, signal);
            if (members.length === 0) throw cancelled();
            wanted.splice(sides.length, 1, ...members.map((member) => ({ ...source, member })));
          }
          signal.throwIfAborted();
        }
        this.#closeAllBut(sides, this.sides);
        this.sides = sides;
      } catch (error) {
        this.#closeAllBut(this.sides, sides);
        throw error;
      }
    });
  }

  async #open(source: Source, signal: AbortSignal): Promise<Side | Entry[]> {
    this.#host.working(`Opening ${describe(source)}`);
    try {
      return await openSide(source, { signal, onProgress: (progress) => this.#host.progress(progress) });
    } catch (error) {
      if (!(error instanceof TracefoldError && error.code === 'out-of-memory')) throw error;
      this.#host.working();
      const part = await this.#host.askPart(signal);
      if (!part) throw error;
      return this.#open({ ...source, part }, signal);
    }
  }

  /** Reading symbols cannot be stopped halfway, so after a cancel it goes on out of sight. */
  symbolize(files: NamedContent[]): Promise<void> {
    return this.#run(async () => {
      this.#host.working(`Reading symbols from ${describe({ files })}`);
      for (const side of this.sides) {
        await side.profile.symbolize(files, { onProgress: (progress) => this.#host.progress(progress) });
        rememberSymbols(side.source, files);
        side.info = await side.profile.info();
      }
    });
  }

  #closeAllBut(kept: Side[], sides: Side[]): void {
    for (const side of sides) if (!kept.includes(side)) void side.profile.close();
  }

  async #run(work: (signal: AbortSignal) => Promise<void>): Promise<void> {
    this.cancel();
    const task = (this.#task = new AbortController());
    try {
      await work(task.signal);
    } catch (error) {
      throw task.signal.aborted ? cancelled() : error;
    } finally {
      if (this.#task === task) {
        this.#task = undefined;
        this.#host.working();
      }
    }
  }
}

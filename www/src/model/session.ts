// Turns the view's state into requests to one profile, or to two in comparison.

import {
  compare,
  type CompareOptions,
  type CompareRequest,
  type Comparison,
  type Selection,
  type ThreadActivity,
  type TreeResults,
  type View,
  type ViewRequest,
} from 'tracefold';
import type { Side } from './side.ts';
import { byName, toTransforms, type Span, type ViewState } from './state.ts';

/** What views and comparisons have in common. */
export interface Figures extends TreeResults {
  /** That of rows and boxes; `%` for shares. */
  unit: string;
  total: number;
  traced: boolean;
  /** Whether names give the colours, for lack of categories. */
  colorsByName: boolean;
  view?: View;
  comparison?: Comparison;
}

export class Session {
  readonly main: Side;
  readonly other?: Side;
  /** By process, and the busiest of each first. */
  readonly threads: ThreadActivity[];
  state: ViewState;

  constructor(main: Side, other: Side | undefined, state: ViewState) {
    this.main = main;
    this.other = other;
    this.state = state;
    const processes = new Map<string, ThreadActivity[]>();
    for (const thread of main.threads.toSorted((a, b) => b.busy - a.busy || b.samples + b.markers - a.samples - a.markers)) {
      if (!processes.get(thread.pid)?.push(thread)) processes.set(thread.pid, [thread]);
    }
    this.threads = [...processes.values()].flat();
  }

  get sides(): Side[] {
    return this.other ? [this.main, this.other] : [this.main];
  }

  /** A link may name threads that this profile lacks. */
  get selectedThreads(): ThreadActivity[] {
    const { threads } = this.state;
    if (threads === 'all') return this.threads;
    const known = threads.flatMap((index) => this.main.threads[index] ?? []);
    if (known.length > 0) return known;
    return this.main.timeless ? this.threads : this.threads.slice(0, 1);
  }

  get range(): Span | undefined {
    return this.state.range ?? this.state.zoom ?? undefined;
  }

  /** For charts over time, which would otherwise begin with the earliest marker. */
  get chartRange(): Span | undefined {
    return this.range ?? (this.main.extent[0] > 0 ? this.main.extent : undefined);
  }

  get selection(): Selection {
    const { steps, hideIdle, table } = this.state;
    const threads = this.selectedThreads;
    return {
      threadIndexes: threads.map(({ thread }) => thread),
      transforms: toTransforms(steps),
      range: this.range,
      hideIdle,
      table: threads.some(({ tables }) => table && tables.includes(table)) ? table || undefined : undefined,
    };
  }

  get compareRequest(): CompareRequest {
    const { steps, hideIdle, table, threadName, shares, swap, renames } = this.state;
    return {
      threads: threadName ? [threadName] : [],
      transforms: toTransforms(steps.map(byName)),
      table: table || undefined,
      hideIdle,
      shares,
      swap,
      renames,
    };
  }

  /** A comparison ignores the parts that only a view has, and the reverse. */
  async figures(parts: ViewRequest & CompareOptions): Promise<Figures> {
    const { paths, neighbors, categories, timeline, markers, ...common } = parts;
    const colorsByName = !this.main.hasCategories;
    if (!this.other) {
      const view = await this.main.profile.view({ ...this.selection, ...common, neighbors, categories, timeline, markers });
      return { ...view, view, colorsByName };
    }
    const comparison = await compare(this.main.profile, this.other.profile, { ...this.compareRequest, ...common, paths });
    return {
      ...comparison,
      comparison,
      colorsByName,
      ...(comparison.shares ? { unit: '%', total: 100 } : { total: comparison.after.total }),
    };
  }
}

// A trace that a page has recorded itself, as columns.

/** Whole numbers. Ticks beyond 2^53 need one of the big types. */
export type Ticks = ArrayLike<number> | BigInt64Array | BigUint64Array;

/**
 * The calls of one thread, one row each, in the order of entry. A call is inside
 * the nearest earlier one of less depth, whatever their ticks say.
 */
export interface DepthTrace {
  /** The name of the thread. */
  threadName?: string;
  /** The texts that `name` and `annotation` index. */
  strings: readonly string[];
  depth: ArrayLike<number>;
  name: ArrayLike<number>;
  startTick: Ticks;
  endTick: Ticks;
  /** -1 for none. */
  annotation?: ArrayLike<number>;
  /** In order. Without frames, weights and times are ticks. */
  frames?: readonly DepthFrame[];
}

/** A run of rows with its own clock: the line through two (tick, time) pairs. Times are ms. */
export interface DepthFrame {
  /** The frame's rows go from this one up to the next frame's first. */
  firstRow: number;
  startTick: number | bigint;
  startTime: number;
  endTick: number | bigint;
  endTime: number;
}

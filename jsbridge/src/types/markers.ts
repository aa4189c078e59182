// Markers. These mirror the structs in core/marker. Times count ms from the
// profile's first event.

import type { Page, Viewport } from './views.ts';

export type MarkerArea =
  'marker-chart' | 'marker-table' | 'timeline-overview' | 'timeline-memory' | 'timeline-ipc' | 'timeline-fileio' | 'timeline-network';

/** Names a marker for as long as the profile is open. */
export interface MarkerId {
  /** The thread's index. */
  thread: number;
  index: number;
}

export interface MarkerRowsRequest extends Page {
  /** The default is `start`. Durations sort longest first. */
  sort?: 'start' | 'duration';
  reverse?: boolean;
  /** Leave out `tooltipLabel`, `chartLabel`, `description`, `fields` and `stack`. */
  brief?: boolean;
}

/**
 * The markers of the selected threads that overlap the selected range. Name the
 * parts that you need. With none, you get `rows` and `summary`.
 */
export interface MarkerQuery {
  /**
   * Terms with commas between them, in any letter case. `text` matches the name, category, type
   * or a field; `key:text` matches one of them; `-key:text` excludes.
   */
  search?: string;
  /** Only the markers that show there. The default is all, and `marker-chart` for `chart`. */
  area?: MarkerArea;
  rows?: MarkerRowsRequest;
  summary?: Page;
  /** `start` and `end` are ms, and a depth is one row of a lane. */
  chart?: Viewport;
  /** One marker in full, such as that of a box, whatever the filters. */
  marker?: MarkerId;
}

export interface MarkerField {
  key: string;
  label: string;
  /** Formatted as the schema says. */
  value: string;
}

export interface MarkerRow extends MarkerId {
  threadName: string;
  tid: string;
  name: string;
  /** The payload's type, which names the schema. */
  type?: string;
  /** Indexes the view's `palette`. */
  category: number;
  categoryName: string;
  start: number;
  /** An instant ends where it starts. */
  end: number;
  duration: number;
  instant?: boolean;
  /** One end was not recorded, so the marker may have lasted longer. */
  incomplete?: boolean;
  /** The table label, to show beside the name. It may be empty. */
  label: string;
  tooltipLabel?: string;
  chartLabel?: string;
  /** What the schema says about all markers of this type. */
  description?: string;
  fields?: MarkerField[];
  /** The function names of the stack that caused the marker, root first. */
  stack?: string[];
}

/** The markers of one name. */
export interface MarkerName {
  name: string;
  /** That of the first marker. */
  category: number;
  count: number;
  /** How many are not instants. The durations are theirs, in full even where they leave the range. */
  intervals: number;
  total: number;
  min: number;
  max: number;
}

/** The markers of one thread, category and name. It takes `depths` rows, from `depth` on. */
export interface MarkerLane {
  name: string;
  thread: number;
  category: number;
  depth: number;
  depths: number;
}

/** One marker, or `count` that are too close to tell apart. Its id is that of the first. */
export interface MarkerBox extends MarkerId {
  start: number;
  end: number;
  depth: number;
  category: number;
  count: number;
  instant?: boolean;
  /** The chart label, if the box is wide enough for text. */
  label?: string;
}

/** The visible lanes, and at most 5,000 boxes. */
export interface MarkerChart {
  /** The extent of the whole chart. */
  start: number;
  end: number;
  depths: number;
  lanes: MarkerLane[];
  boxes: MarkerBox[];
}

export interface MarkerResult {
  /** How many markers pass the filters. */
  count: number;
  /** How many more ended before the recording began, or began after it ended. A `range` includes them. */
  outside: number;
  /** Empty unless asked for. */
  rows: MarkerRow[];
  /** By total duration, then by count. `count` is the number of names. */
  summary?: { count: number; rows: MarkerName[] };
  chart?: MarkerChart;
  marker?: MarkerRow;
}

/** One finding of the schema check. */
export interface MarkerProblem {
  kind: 'no-schema' | 'missing-field' | 'bad-label';
  /** The payload type. */
  type: string;
  /** The labels that use `field`, such as `tableLabel`. */
  labels?: string[];
  /** The field that no marker of the type has, or the part of a label that means nothing. */
  field?: string;
  /** How many raw markers have the type. */
  markers: number;
  message: string;
}

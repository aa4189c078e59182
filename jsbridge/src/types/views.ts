// Selections, views and comparisons. These mirror the structs in core/query
// and core/transform. Times count ms from the profile's first event.

import type { MarkerQuery, MarkerResult } from './markers.ts';

export type FrameOperation =
  | 'keep-frames'
  | 'merge'
  | 'collapse-runs'
  | 'collapse-recursion'
  | 'reroot'
  | 'focus'
  | 'collapse'
  | 'focus-callers'
  | 'cut-callees'
  | 'cut-callers'
  | 'keep-samples'
  | 'drop-samples'
  | 'keep-self'
  | 'drop-self'
  | 'focus-self';

export type PathOperation = 'reroot-prefix' | 'focus-prefix' | 'merge-node' | 'trim-suffix' | 'focus-suffix';

export type SelectorKind = 'func' | 'resource' | 'category' | 'type' | 'search' | 'regex' | 'path' | 'marker';

/** A step as an object: `text`, or `op` with one of `kind` and `value`, `func`, `path` and `funcs`. */
export interface StepObject {
  /** `OPERATION KIND=VALUE`. */
  text?: string;
  op?: FrameOperation | PathOperation;
  kind?: SelectorKind;
  value?: string;
  /** One function, by the index that a view gave it. */
  func?: number;
  /** A path by names, root first. */
  path?: string[];
  /** A path by function indexes, root first. */
  funcs?: number[];
  /** For `focus-self`: a second selector, such as `type=js`. */
  within?: string;
  /** Skip the step, rather than fail, if it holds a name that no profile involved has. */
  optional?: boolean;
}

/** A string is `OPERATION KIND=VALUE`; a `?` before it makes the step optional. */
export type Step = string | StepObject;

export type TableName = 'samples' | 'js-allocations' | 'native-allocations' | 'native-deallocations' | 'native-retained';

/** A part of a profile, and the steps to apply to it. */
export interface Selection {
  /** Thread ids and names. Each selects every thread that has it. The default is all threads. */
  threads?: (string | number)[];
  /** Threads by index, for where names and ids repeat. Adds to `threads`. */
  threadIndexes?: number[];
  transforms?: Step[];
  /** From the start up to, but not including, the end. */
  range?: [start: number, end: number];
  /** What to weigh. The default is the first table that has rows. */
  table?: TableName;
  /** Leave out the samples whose category is idle. */
  hideIdle?: boolean;
}

/**
 * Names a path from the top of a tree. An id keeps its meaning while the
 * profile is open, whatever the selection, so open nodes stay open when the
 * range changes. Ids that a tree lacks are ignored. 0 is the parent of the roots.
 */
export type NodeId = number;

/** A window of a list. */
export interface Page {
  first?: number;
  /** The default is 100, and -1 is every row. */
  count?: number;
}

/** A window of the rows that show when some nodes are open. Siblings come heaviest first. */
export interface TreeRequest extends Page {
  expanded?: NodeId[];
  /** Also open this node and those below it, up to 20,000 nodes. */
  expandAll?: NodeId;
  /** Also open the heaviest path that is not idle, as a first look. */
  expandHeaviest?: boolean;
  /** Also open this node's ancestors, and move the window to it if need be. */
  reveal?: NodeId;
}

export interface FunctionsRequest extends Page {
  /** The default is `self`. Figures sort largest first; in a comparison, by the size of their change. */
  sort?: 'self' | 'total' | 'calls' | 'name';
  reverse?: boolean;
}

/** The callers and callees of one function, given by index or by name. */
export interface NeighborsRequest extends Page {
  func?: number;
  name?: string;
}

/** The visible part of a chart. */
export interface Viewport {
  /** In the chart's own units: 0 to 1 for a flame graph, ms for a timeline. The default is the whole width. */
  start?: number;
  end?: number;
  /** In pixels; the default is 1,000. It decides which boxes are too narrow to list. */
  width?: number;
  firstDepth?: number;
  /** The number of visible rows; the default is 128. */
  depths?: number;
}

export interface TimelineRequest extends Viewport {
  /** One of the selected threads, by index. The default is the busiest. */
  thread?: number;
}

/** Activity ignores the selection, since it is what a user selects from. */
export interface ActivityRequest {
  start?: number;
  end?: number;
  /** The number of columns. Without it there are no graphs, only the threads. */
  width?: number;
  /** Thread indexes; the default is all. */
  threads?: number[];
}

/** The parts that views and comparisons have in common. */
export interface TreeParts {
  /** Turns `tree`, `flame` and their node ids upside down: the roots are where time was spent. */
  invert?: boolean;
  /** Keeps only the matching stacks in `tree` and the matching rows in `functions`, and sets `match` everywhere. */
  search?: string;
  tree?: TreeRequest;
  functions?: FunctionsRequest;
  flame?: Viewport;
  /** Asks for `path`. */
  pathOf?: NodeId;
  /** The beginning of a step. Asks for `completions`. */
  complete?: string;
}

/** Name the parts that you need. With none, you get `tree`, `functions`, `flame`, `categories` and `markers`. */
export interface ViewRequest extends Selection, TreeParts {
  neighbors?: NeighborsRequest;
  categories?: boolean;
  timeline?: TimelineRequest;
  activity?: ActivityRequest;
  /** The markers of the selected threads and range, with the steps applied to their stacks. */
  markers?: MarkerQuery;
}

export interface Category {
  name: string;
  /** One of Firefox Profiler's colour names. `transparent` is idle. */
  color: string;
}

export interface Func {
  /** The index that steps and `neighbors` take. */
  func: number;
  name: string;
  /** The name without template arguments, parameters and return type, where that differs. */
  shortName?: string;
  resource?: string;
  file?: string;
  line?: number;
  isJS?: boolean;
  /** Whether the request's `search` matches. */
  match?: boolean;
  /** Another function has the same name, so only the index selects this one alone. */
  sharesName?: boolean;
}

export interface Weights {
  self: number;
  /** A recursive function counts once. */
  total: number;
  /** Only for traced data. */
  calls?: number;
}

/** A function with its figures. In a comparison those are the later profile's. */
export interface Row extends Func, Weights {
  /** Indexes `palette`. */
  category: number;
  /** Only in a comparison. */
  before?: Weights;
  change?: Weights;
}

export interface FunctionRows {
  /** The length of the whole list. */
  count: number;
  rows: Row[];
}

export interface TreeRow extends Row {
  node: NodeId;
  parent: NodeId;
  depth: number;
  hasChildren: boolean;
  expanded: boolean;
}

export interface TreeRows {
  /** How many rows show in all. */
  count: number;
  /** The position of `rows[0]`. */
  first: number;
  rows: TreeRow[];
  /** The nodes that `expandAll`, `expandHeaviest` and `reveal` opened. Add them to `expanded` to keep them open. */
  opened: NodeId[];
  /** The position of the node to `reveal`, or -1. */
  revealed: number;
}

export interface Neighbors {
  function: Row;
  /** Each row has the function's figures when called from that caller. */
  callers: FunctionRows;
  /** Each row has that callee's figures when called from the function. */
  callees: FunctionRows;
}

export interface Box {
  start: number;
  end: number;
  depth: number;
  /** Indexes the chart's `funcs`, or is -1 where the box stands for several that are too narrow. */
  label: number;
  category: number;
  /** 0 where `label` is -1. A timeline's nodes are those of the tree that is not inverted. */
  node: NodeId;
  /** Only in a flame graph. */
  weights?: Weights;
  /** Only in a comparison. */
  before?: Weights;
}

/** At most 10,000 boxes of a flame graph, heaviest on the left, or of a timeline. */
export interface Chart {
  /** The extent of the whole chart. */
  start: number;
  end: number;
  depths: number;
  /** Only in a timeline. */
  thread?: number;
  boxes: Box[];
  funcs: Func[];
}

export interface ThreadActivity {
  /** The thread's index. */
  thread: number;
  name: string;
  tid: string;
  pid: string;
  processName: string;
  isMain: boolean;
  unit: string;
  /** The tables that have rows. */
  tables: TableName[];
  /** The numbers of rows: of samples and allocations, of raw markers, and of traced calls. */
  samples: number;
  markers: number;
  calls: number;
  /** The total of the first of `tables`, in `unit`. */
  weight: number;
  /** The ms of work in the whole profile: not idle, and scaled by CPU use where that was recorded. */
  busy: number;
  /** One for each category that is not idle. The levels of a column stack up to at most 255, which is always busy. */
  graphs: { category: number; levels: Uint8Array }[];
}

/** Describes a whole profile. */
export interface Summary {
  /** The time of the first event as the columns have it. All other times here count from it. */
  start: number;
  duration: number;
  /** The unit of a view of all threads. */
  unit: string;
  /** The index of the thread with the most work, or -1 if there are no threads. */
  busiest: number;
  threads: ThreadActivity[];
}

export interface Completion {
  /** The whole step so far, to replace the editor's text. */
  text: string;
  /** The word that it adds. */
  label: string;
  /** Whether `text` is a complete step. */
  done: boolean;
}

export interface TreeResults {
  palette: Category[];
  /** What a user should know about these figures, in words. */
  notices: string[];
  tree?: TreeRows;
  functions?: FunctionRows;
  flame?: Chart;
  /** The functions that lead to the node `pathOf`, always callers first, as steps take them. */
  path?: Func[];
  /** Left out if there are none. */
  completions?: Completion[];
}

export interface Totals {
  total: number;
  /** The part of `total` that `hideIdle` would remove. */
  idle: number;
  /** The part of `total` whose leaf is a bare address in a library. */
  unsymbolized: number;
}

export interface View extends Totals, TreeResults {
  /** `ms`, `samples`, `bytes`, or a unit that the input names. */
  unit: string;
  /** Whether rows have `calls`. */
  traced: boolean;
  /** The length of the whole profile in ms. */
  duration: number;
  /** The times of the recording, with all its samples, if some markers begin before it or end after it. */
  recorded?: [start: number, end: number];
  /** The indexes of the threads that were counted. */
  threads: number[];
  /** Selected threads that were not, because their weights have another unit. */
  leftOut: number[];
  neighbors?: Neighbors;
  /** Heaviest first. Left out if there are no samples. */
  categories?: { category: number; weight: number }[];
  timeline?: Chart;
  activity?: ThreadActivity[];
  markers?: MarkerResult;
}

export interface Rename {
  before: string;
  after: string;
}

/**
 * Name the parts that you need. With none, you get `tree`, `functions`, `flame`
 * and `paths`. A box is as wide as its two sides together. Function indexes and
 * node ids are the comparison's own, and `threadIndexes` are the first profile's.
 */
export interface CompareOptions extends TreeParts {
  /** Call paths, by the size of the change in their own weight. */
  paths?: Page;
  /** Give rows and boxes as percentages of their side's total. */
  shares?: boolean;
  /** Take the first profile as the later one. */
  swap?: boolean;
  /** Functions to take as one. */
  renames?: Rename[];
}

export interface CompareRequest extends Selection, CompareOptions {}

export interface ThreadPair {
  name: string;
  /** The thread's index in each profile, or -1. */
  beforeThread: number;
  afterThread: number;
  before: number;
  after: number;
}

export interface PathRow extends Row {
  /** Function names, root first. */
  path: string[];
}

export interface Comparison extends TreeResults {
  /** The unit of the totals, and of rows and boxes unless `shares` is set. */
  unit: string;
  shares: boolean;
  traced: boolean;
  before: Totals;
  after: Totals;
  /**
   * What `--fail-above` tests: by how many percent the total grew, Infinity if
   * from nothing. Idle samples do not count, but the waits of traced calls do. With `shares`, the most percentage points
   * that one function's own share gained.
   */
  regression: number;
  threads: ThreadPair[];
  /** Probable renames. They stay two rows unless the request lists them. */
  renames: Rename[];
  paths?: { count: number; rows: PathRow[] };
}

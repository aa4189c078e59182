// What the parts of the workspace share.

import type { Category, CompareOptions, Func, NodeId, ViewRequest, Weights } from 'tracefold';
import type { Figures, Session } from '../model/session.ts';
import type { ViewState } from '../model/state.ts';
import type { Popups } from '../widgets/popups.ts';

/** A function where the user met it: in a row or a box. */
export interface Frame {
  func: Func;
  category?: Category;
  /** Only in a tree or chart. */
  node?: NodeId;
  inverted?: boolean;
  weights?: Weights;
  before?: Weights;
}

export interface Context {
  readonly session: Session;
  readonly popups: Popups;
  /** The selected frame, which the views have in common. */
  readonly frame: Frame | undefined;
  select(frame: Frame | undefined): void;
  /** With `replace`, the change is no step of its own in the history. */
  update(patch: Partial<ViewState>, replace?: boolean): void;
  figures(parts: ViewRequest & CompareOptions): Promise<Figures>;
  /** Marks the viewer as busy until the work ends. */
  track<T>(work: Promise<T>): Promise<T>;
  /** Shows why the view cannot be drawn. */
  fail(error: unknown): void;
  /** Shows why an action failed. */
  report(error: unknown): void;
  dark(): boolean;
}

export interface Panel {
  readonly element: HTMLElement;
  /** `previous` is the state that the panel last showed. */
  refresh(previous?: ViewState): void;
  focus(): void;
}

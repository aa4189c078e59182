// Everything that shows while a profile is open, below the header.

import { TracefoldError, type CompareOptions, type ViewRequest } from 'tracefold';
import { latest } from '../model/latest.ts';
import type { Figures, Session } from '../model/session.ts';
import { same, type ViewName, type ViewState } from '../model/state.ts';
import { messageOf, percent } from '../model/text.ts';
import type { Context, Frame, Panel } from '../panels/context.ts';
import { FunctionsPanel } from '../panels/functions.ts';
import { MarkerChartPanel, MarkerTablePanel } from '../panels/markers.ts';
import { StacksPanel } from '../panels/stacks.ts';
import { TreePanel } from '../panels/tree.ts';
import { button, fill, h } from '../widgets/dom.ts';
import type { Popups } from '../widgets/popups.ts';
import { ComparisonBar } from './comparison.ts';
import { Notices, type Notice } from './notices.ts';
import { StatusBar } from './status.ts';
import { StepsBar } from './steps.ts';
import { lackingSymbols } from './symbols.ts';
import { Toolbar } from './toolbar.ts';
import { Tracks } from './tracks.ts';

export interface Host extends Pick<Context, 'popups' | 'update' | 'track' | 'report' | 'dark'> {
  stopComparing(): void;
  showSymbols(): void;
}

const PANELS: Record<ViewName, [title: string, create: (context: Context) => Panel]> = {
  tree: ['Call tree', (context) => new TreePanel(context)],
  flame: ['Flame graph', (context) => new StacksPanel(context, 'flame')],
  timeline: ['Stack chart', (context) => new StacksPanel(context, 'timeline')],
  functions: ['Functions', (context) => new FunctionsPanel(context)],
  'marker-chart': ['Marker chart', (context) => new MarkerChartPanel(context)],
  markers: ['Marker table', (context) => new MarkerTablePanel(context)],
};

/** The views that have something to show. */
export function viewsOf({ main, other }: Session): ViewName[] {
  if (other || main.timeless) return ['tree', 'flame', 'functions'];
  return [
    'tree',
    'flame',
    'timeline',
    'functions',
    ...(main.threads.some(({ markers }) => markers > 0) ? (['marker-chart', 'markers'] as const) : []),
  ];
}

export class Workspace implements Context {
  readonly element: HTMLElement;
  readonly session: Session;
  readonly popups: Popups;
  frame: Frame | undefined;
  readonly #host: Host;
  readonly #tracks?: Tracks;
  readonly #comparison?: ComparisonBar;
  readonly #toolbar: Toolbar;
  readonly #steps: StepsBar;
  readonly #notices = new Notices();
  readonly #status = new StatusBar();
  readonly #failure = h('div', { class: 'failure', role: 'alert', hidden: true });
  readonly #stage = h('div', { class: 'stage', id: 'panel', role: 'tabpanel' });
  /** Each with the state that it last showed. */
  readonly #panels = new Map<ViewName, { panel: Panel; state?: ViewState }>();
  readonly #loadTotals: () => void;

  constructor(session: Session, host: Host) {
    this.session = session;
    this.popups = host.popups;
    this.#host = host;
    this.#loadTotals = latest(
      () => this.#showTotals(),
      (error) => this.fail(error),
    );
    if (session.other) this.#comparison = new ComparisonBar(this, () => host.stopComparing());
    else this.#tracks = new Tracks(this);
    const tabs = new Map(viewsOf(session).map((view) => [view, session.other && view === 'functions' ? 'Changes' : PANELS[view][0]]));
    this.#toolbar = new Toolbar(this, tabs, () => this.focus());
    this.#steps = new StepsBar(this, () => this.focus());
    const parts = [this.#notices, this.#comparison ?? this.#tracks, this.#toolbar, this.#steps].map((part) => part?.element);
    this.element = h(
      'main',
      { class: 'workspace' },
      ...parts,
      h('div', { class: 'view' }, this.#stage, this.#failure),
      this.#status.element,
    );
  }

  update(patch: Partial<ViewState>, replace?: boolean): void {
    this.#host.update(patch, replace);
  }

  track<T>(work: Promise<T>): Promise<T> {
    return this.#host.track(work);
  }

  report(error: unknown): void {
    this.#host.report(error);
  }

  dark(): boolean {
    return this.#host.dark();
  }

  figures(parts: ViewRequest & CompareOptions): Promise<Figures> {
    return this.track(this.session.figures(parts));
  }

  select(frame: Frame | undefined): void {
    this.frame = frame;
    this.#status.showFrame(frame);
  }

  fail(error: unknown): void {
    if (error instanceof TracefoldError && error.code === 'closed') return;
    const { steps, threadName } = this.session.state;
    const undo = steps.length > 0 && button('Remove the last step', () => this.update({ steps: steps.slice(0, -1) }));
    const widen = threadName !== '' && button('Compare all threads', () => this.update({ threadName: '' }));
    fill(this.#failure, h('h2', {}, 'This view cannot be shown'), h('p', {}, messageOf(error)), undo, widen);
    this.#failure.hidden = false;
  }

  focus(): void {
    this.#panels.get(this.session.state.view)?.panel.focus();
  }

  /** Without `previous`, everything is drawn anew. */
  refresh(previous?: ViewState): void {
    const { state } = this.session;
    const changed = (...keys: (keyof ViewState)[]): boolean => keys.some((key) => !same(previous?.[key], state[key]));
    this.popups.hideTooltip();
    this.#failure.hidden = true;
    if (changed('steps', 'threads', 'table', 'threadName', 'renames')) this.select(undefined);
    this.#toolbar.refresh();
    this.#steps.refresh();
    const entry = this.#panels.get(state.view) ?? { panel: PANELS[state.view][1](this) };
    this.#panels.set(state.view, entry);
    if (!entry.panel.element.isConnected) {
      const hadFocus = this.#stage.matches(':focus-within');
      fill(this.#stage, entry.panel.element);
      this.#stage.ariaLabel = PANELS[state.view][0];
      if (hadFocus) entry.panel.focus();
    }
    entry.panel.refresh(entry.state);
    entry.state = state;
    this.#tracks?.refresh(previous);
    if (changed('steps', 'threads', 'table', 'range', 'zoom', 'hideIdle', 'threadName', 'shares', 'swap', 'renames')) this.#loadTotals();
  }

  /** Returns whether it used the key. */
  onKey(key: string): boolean {
    const { state } = this.session;
    const view = viewsOf(this.session)[Number(key) - 1];
    if (view) {
      this.update({ view });
      this.focus();
    } else if (key === '/') this.#toolbar.focusSearch();
    else if (key === 't') this.#steps.focus();
    else if (key === 'i') this.update({ invert: !state.invert });
    else if (key === 'h') this.update({ hideIdle: !state.hideIdle });
    else if (key === 'n' || key === 'p') this.#tracks?.step(key === 'n' ? 1 : -1);
    else if (key === 'z' && state.range) this.update({ zoom: state.range, range: null });
    else if (key === 'Escape' && state.range) this.update({ range: null });
    else return false;
    return true;
  }

  async #showTotals(): Promise<void> {
    const { sides, other } = this.session;
    const figures = await this.figures(other ? { functions: { count: 1 } } : { categories: true });
    const { view, comparison, palette } = figures;
    const totals = view ? [view] : comparison ? [comparison.before, comparison.after] : [];
    const sum = (key: 'total' | 'idle' | 'unsymbolized'): number => totals.reduce((total, side) => total + side[key], 0);
    if (comparison) this.#comparison?.show(comparison);
    this.#status.showTotals(figures, this.dark());
    this.#toolbar.offer(sum('idle') > 0, view?.categories?.some(({ category }) => palette[category]?.name === 'JavaScript') ?? false);

    const notices: Notice[] = [
      ...sides.flatMap(({ name, info }) => info.notices.map((text) => (other ? `${name}: ${text}` : text))),
      ...figures.notices,
    ].map((text) => ({ key: text, text }));
    const lacking = lackingSymbols(sides);
    if (lacking) {
      const share =
        sum('unsymbolized') > 0 ? ` ${percent(sum('unsymbolized'), sum('total'))} of this selection ends in a bare address.` : '';
      notices.unshift({
        key: 'symbols',
        text: `${lacking}${share} Drop the binaries or symbol files here.`,
        action: button('Add symbols…', () => this.#host.showSymbols()),
      });
    }
    this.#notices.show(notices);
  }
}

// The whole viewer: it holds the scene, and joins the header, the loader and the workspace.

import { TracefoldError, type NamedContent } from 'tracefold';
import { Session } from '../model/session.ts';
import { byName, DEFAULT_STATE, same, type Scene, type Source, type ViewState } from '../model/state.ts';
import { clip, messageOf } from '../model/text.ts';
import { fill, h, iconButton, isTextInput } from '../widgets/dom.ts';
import { Popups } from '../widgets/popups.ts';
import { showDownload, showHandOver } from './exporting.ts';
import { Header, type Commands } from './header.ts';
import { showHelp } from './help.ts';
import { Intake, type Purpose } from './intake.ts';
import { Loader } from './loader.ts';
import { askPart } from './part.ts';
import { pickMembers } from './picker.ts';
import { ProgressCard, startScreen } from './screens.ts';
import { showSymbols } from './symbols.ts';
import { viewsOf, Workspace, type Host } from './workspace.ts';

const PROFILER_ORIGIN = 'https://profiler.firefox.com';
const prefersDark = matchMedia('(prefers-color-scheme: dark)');

export class App implements Host {
  readonly element: HTMLElement;
  readonly popups = new Popups();
  readonly intake: Intake;
  readonly #host: HTMLElement;
  readonly #header: Header;
  readonly #loader: Loader;
  readonly #progress = new ProgressCard(() => this.#loader.cancel());
  readonly #problem = h('div', { class: 'notice problem', role: 'alert', hidden: true });
  readonly #start = startScreen((folder) => this.intake.choose('open', folder));
  readonly #content = h('div', { class: 'content' }, this.#start);
  #workspace?: Workspace;
  /** While nothing is open, this waits for the first profile. */
  #state: ViewState = DEFAULT_STATE;
  #pending = 0;

  constructor(host: HTMLElement) {
    this.#host = host;
    this.#loader = new Loader({
      askPart: (signal) => askPart(this.popups, signal),
      pick: (entries, mayCompare, signal) => pickMembers(this.popups, entries, mayCompare, signal),
      working: (title) => (title ? this.#progress.start(title) : (this.#progress.element.hidden = true)),
      progress: (progress) => this.#progress.show(progress),
    });
    this.#header = new Header(this.#commands());
    this.#header.show(undefined);
    this.intake = new Intake(
      host,
      () => this.session !== undefined,
      (purpose, files) => this.attempt(this.#take(purpose, files)),
    );
    const parts = [this.#header.element, this.#problem, this.#content, this.#progress.element, this.intake.element, this.popups.element];
    this.element = h('div', { class: 'app', tabindex: -1, onkeydown: (event) => this.onKey(event) }, ...parts);
  }

  get session(): Session | undefined {
    return this.#workspace?.session;
  }

  get scene(): Scene {
    return { source: this.session?.main.source, other: this.session?.other?.source, state: this.#state };
  }

  /** Opens and closes what it takes to show the scene. */
  async show({ source, other, state }: Scene, replace = false): Promise<void> {
    this.#problem.hidden = true;
    await this.track(this.#loader.load(source ? [source, ...(other ? [other] : [])] : []));
    const { sides } = this.#loader;
    const shown = this.session?.sides ?? [];
    if (sides.length === shown.length && sides.every((side, i) => side === shown[i])) this.update(state, replace);
    else this.#rebuild(sides.length === 2 && !other ? { ...state, view: 'flame' } : state, replace);
  }

  open(source: Source, state?: Partial<ViewState>): Promise<void> {
    return this.show({ source, state: { ...(this.session ? DEFAULT_STATE : this.#state), ...state } });
  }

  close(): Promise<void> {
    return this.show({ state: DEFAULT_STATE });
  }

  async compare(other: Source): Promise<void> {
    const { source, state } = this.#openScene();
    await this.show({ source, other: { weight: source?.weight, ...other }, state: { ...state, view: 'flame', range: null, zoom: null } });
  }

  async symbolize(files: NamedContent[]): Promise<void> {
    const { source, other } = this.#openScene();
    const findings = (): unknown => this.#loader.sides.map(({ info }) => [info.modules, info.notices]);
    const state = (): ViewState => ({ ...this.#state, steps: this.#state.steps.map(byName) });
    const [before, session] = [findings(), this.session];
    this.#problem.hidden = true;
    if (session?.main.info.format === 'xray') {
      // An XRay log holds ids, not addresses, and only its reader can name those.
      const named = (side?: Source): Source | undefined => side && { ...side, symbols: [...files, ...(side.symbols ?? [])] };
      await this.show({ source: named(source), other: named(other), state: state() }, true);
    } else {
      await this.track(this.#loader.symbolize(files));
      if (this.session !== session) return;
      this.#rebuild(state(), true);
    }
    if (same(before, findings())) this.report(new Error('These files have no further symbols for the open profile.'));
  }

  update(patch: Partial<ViewState>, replace = false): void {
    const previous = this.#state;
    const state = this.#fitted({ ...previous, ...patch }, this.session);
    if (same(state, previous)) return;
    this.#state = state;
    if (this.session) this.session.state = state;
    this.#workspace?.refresh(previous);
    this.#emit('statechange', { replace });
  }

  track<T>(work: Promise<T>): Promise<T> {
    this.#pending++;
    this.element.ariaBusy = 'true';
    // An answer often leads straight to the next question.
    return work.finally(() => setTimeout(() => --this.#pending === 0 && (this.element.ariaBusy = 'false')));
  }

  /** For work that the user started, whose failure has no caller to go to. */
  attempt(work: Promise<unknown>): void {
    work.catch((error: unknown) => this.report(error));
  }

  report(error: unknown): void {
    if (error instanceof TracefoldError && error.code === 'cancelled') return;
    fill(
      this.#problem,
      h('p', {}, clip(messageOf(error), 2000)),
      iconButton('close', 'Dismiss', () => (this.#problem.hidden = true)),
    );
    this.#problem.hidden = false;
    this.#emit('profileerror', error);
  }

  dark(): boolean {
    const theme = this.#host.getAttribute('theme');
    return theme === 'dark' || (theme !== 'light' && prefersDark.matches);
  }

  watchTheme(signal: AbortSignal): void {
    prefersDark.addEventListener('change', () => this.repaint(), { signal });
  }

  repaint(): void {
    this.#workspace?.refresh();
  }

  focus(): void {
    if (this.#workspace) this.#workspace.focus();
    else this.element.focus();
  }

  stopComparing(): void {
    this.attempt(
      this.show({ ...this.scene, other: undefined, state: { ...this.#state, swap: false, shares: false, threadName: '', renames: [] } }),
    );
  }

  showSymbols(): void {
    showSymbols(this.popups, this.session?.sides ?? [], (folder) => this.intake.choose('symbols', folder));
  }

  onKey(event: KeyboardEvent): void {
    const { key, ctrlKey, metaKey, altKey, shiftKey, defaultPrevented } = event;
    if (defaultPrevented) return;
    // AltGr, which some keyboards need for / and ?, counts as Ctrl and Alt together.
    if ((ctrlKey || metaKey) && !altKey) {
      if (shiftKey) return;
      if (key === 'o') this.intake.choose('open');
      else if (key === 's' && this.session) showDownload(this.popups, this.session);
      else if (key !== 'f' || !this.#workspace?.onKey('/')) return;
    } else if (altKey !== ctrlKey || isTextInput(event.composedPath()[0]) || event.composedPath()[0] instanceof HTMLSelectElement) return;
    else if (key === '?') showHelp(this.popups);
    else if (key === 'Escape' && !this.#progress.element.hidden) this.#loader.cancel();
    else if (!this.#workspace?.onKey(key)) return;
    event.preventDefault();
  }

  #openScene(): Scene {
    if (!this.session) throw new TracefoldError({ code: 'usage', message: 'no profile is open' });
    return this.scene;
  }

  #fitted(state: ViewState, session: Session | undefined): ViewState {
    return !session || viewsOf(session).includes(state.view) ? state : { ...state, view: 'tree' };
  }

  #rebuild(state: ViewState, replace: boolean): void {
    const [main, other] = this.#loader.sides;
    const session = main && new Session(main, other, state);
    const hadFocus = this.#host.matches(':focus-within');
    this.#state = this.#fitted(state, session);
    if (session) session.state = this.#state;
    this.#workspace = session && new Workspace(session, this);
    this.#header.show(session);
    fill(this.#content, this.#workspace?.element ?? this.#start);
    this.#workspace?.refresh();
    if (hadFocus) this.focus();
    this.#emit('statechange', { replace });
    this.#emit('profilechange', { name: main?.name });
  }

  #emit(type: string, detail: unknown): void {
    this.#host.dispatchEvent(new CustomEvent(type, { detail }));
  }

  async #take(purpose: Purpose, pending: Promise<NamedContent[]>): Promise<void> {
    const files = await this.track(pending);
    if (files.length === 0) return;
    if (purpose === 'compare') return this.compare({ files });
    if (purpose === 'symbols') return this.symbolize(files);
    try {
      await this.open({ files });
    } catch (error) {
      // Files that hold no profile may hold symbols for the open one.
      const foreign = (failure: unknown): boolean => failure instanceof TracefoldError && failure.code === 'unknown-format';
      if (!this.session || !foreign(error)) throw error;
      await this.symbolize(files).catch((second: unknown) => {
        throw foreign(second) ? error : second;
      });
    }
  }

  #commands(): Commands {
    const reopen = (change: Partial<Source>, state = this.#state): void => {
      const { source, other } = this.scene;
      this.attempt(this.show({ source: { ...source, ...change }, other: other && { ...other, weight: change.weight }, state }));
    };
    const pickMember = async (): Promise<void> => {
      const { source } = this.scene;
      const [first, second] = await pickMembers(this.popups, this.session?.main.entries ?? [], true);
      if (first === undefined) return;
      const other = second === undefined ? undefined : { ...source, member: second };
      await this.show({
        source: { ...source, member: first },
        other,
        state: { ...DEFAULT_STATE, view: other ? 'flame' : this.#state.view },
      });
    };
    return {
      open: () => this.intake.choose('open'),
      compare: () => this.intake.choose('compare'),
      symbols: () => this.showSymbols(),
      download: () => this.session && showDownload(this.popups, this.session),
      handOver: () =>
        this.session && showHandOver(this.popups, this.session, this.#host.getAttribute('profiler-origin') ?? PROFILER_ORIGIN),
      close: () => this.attempt(this.close()),
      pickMember: () => this.attempt(pickMember()),
      reopen: (change) => reopen(change, { ...this.#state, steps: this.#state.steps.map(byName) }),
      theme: () => {
        this.#host.setAttribute('theme', this.dark() ? 'light' : 'dark');
        this.#emit('themechange', this.#host.getAttribute('theme'));
      },
      help: () => showHelp(this.popups),
    };
  }
}

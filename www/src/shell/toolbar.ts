// The tabs, and the switches and search that apply to the view under them.

import type { TableName } from 'tracefold';
import { stepText, TABLE_TITLES, type ViewName } from '../model/state.ts';
import type { Context } from '../panels/context.ts';
import { button, checkbox, h, setOptions } from '../widgets/dom.ts';

const JS_ONLY = 'keep-frames type=js';

export const isMarkerView = (view: ViewName): boolean => view === 'markers' || view === 'marker-chart';

export class Toolbar {
  readonly element: HTMLElement;
  readonly #context: Context;
  readonly #tabs: Map<ViewName, HTMLButtonElement>;
  readonly #invert: ReturnType<typeof checkbox>;
  readonly #idle: ReturnType<typeof checkbox>;
  readonly #js: ReturnType<typeof checkbox>;
  readonly #table = h('select', { 'aria-label': 'What to weigh' });
  readonly #search: HTMLInputElement;
  #hasIdle = false;
  #hasJS = false;

  /** `done` is called when the focus should return to the view. */
  constructor(context: Context, tabs: Map<ViewName, string>, done: () => void) {
    this.#context = context;
    const names = [...tabs.keys()];
    const tab = (view: ViewName, index: number): HTMLButtonElement => {
      const element = button(tabs.get(view), () => context.update({ view }), {
        role: 'tab',
        title: `Key ${index + 1}`,
        'aria-controls': 'panel',
      });
      // A click leads on to the view, whose keys then work at once.
      element.addEventListener('click', done);
      element.addEventListener('keydown', ({ key }) => {
        const next = key === 'ArrowRight' ? names[(index + 1) % names.length] : key === 'ArrowLeft' && names.at(index - 1);
        if (!next) return;
        context.update({ view: next });
        this.#tabs.get(next)?.focus();
      });
      return element;
    };
    this.#tabs = new Map(names.map((view, index) => [view, tab(view, index)]));
    this.#invert = checkbox('Invert', (invert) => context.update({ invert }), 'Put the functions where time was spent at the top (i)');
    this.#idle = checkbox('Hide idle', (hideIdle) => context.update({ hideIdle }), 'Leave out the samples in which the thread waited (h)');
    this.#js = checkbox('JS only', (only) =>
      context.update({ steps: [...context.session.state.steps.filter((step) => stepText(step) !== JS_ONLY), ...(only ? [JS_ONLY] : [])] }),
    );
    this.#table.addEventListener('change', () => context.update({ table: this.#table.value as TableName }));
    const oninput = (): void => {
      const key = this.#searchKey;
      // Typing is one step in the history.
      context.update({ [key]: this.#search.value }, context.session.state[key] !== '' && this.#search.value !== '');
    };
    const onkeydown = (event: KeyboardEvent): void => {
      if (event.key === 'Escape') context.update({ [this.#searchKey]: '' });
      else if (event.key !== 'Enter' && event.key !== 'ArrowDown') return;
      event.preventDefault();
      done();
    };
    this.#search = h('input', { type: 'search', spellcheck: 'false', oninput, onkeydown });
    const options = h('div', { class: 'options' }, this.#table, this.#js.label, this.#idle.label, this.#invert.label, this.#search);
    this.element = h('div', { class: 'toolbar' }, h('div', { role: 'tablist', 'aria-label': 'Views' }, ...this.#tabs.values()), options);
  }

  focusSearch(): void {
    this.#search.focus();
    this.#search.select();
  }

  /** A switch shows once the profile has turned out to have something for it. */
  offer(hasIdle: boolean, hasJS: boolean): void {
    this.#hasIdle ||= hasIdle;
    this.#hasJS ||= hasJS;
    this.refresh();
  }

  refresh(): void {
    const { state, selectedThreads, other } = this.#context.session;
    const markers = isMarkerView(state.view);
    for (const [view, tab] of this.#tabs)
      Object.assign(tab, { ariaSelected: String(view === state.view), tabIndex: view === state.view ? 0 : -1 });
    const set = ({ label, input }: ReturnType<typeof checkbox>, checked: boolean, shown: boolean): void => {
      input.checked = checked;
      label.hidden = markers || !shown;
    };
    const jsOnly = state.steps.some((step) => stepText(step) === JS_ONLY);
    set(this.#invert, state.invert, state.view === 'tree' || state.view === 'flame');
    set(this.#idle, state.hideIdle, (this.#hasIdle ||= state.hideIdle));
    set(this.#js, jsOnly, this.#hasJS || jsOnly);
    const tables = [...new Set((other ? this.#context.session.threads : selectedThreads).flatMap((thread) => thread.tables))];
    this.#table.hidden = markers || tables.length < 2;
    setOptions(
      this.#table,
      tables.map((table) => [table, TABLE_TITLES[table]]),
      state.table,
    );
    const label = markers ? 'Search markers' : 'Search functions';
    Object.assign(this.#search, { ariaLabel: label, placeholder: `${label} (/)` });
    if (this.#search.value !== state[this.#searchKey]) this.#search.value = state[this.#searchKey];
  }

  get #searchKey(): 'search' | 'markerSearch' {
    return isMarkerView(this.#context.session.state.view) ? 'markerSearch' : 'search';
  }
}

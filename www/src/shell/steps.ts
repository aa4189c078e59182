// The row of ranges and steps in force, each removable, and the editor that adds a step.

import type { Completion } from 'tracefold';
import { latest } from '../model/latest.ts';
import { Session } from '../model/session.ts';
import { stepText, type Span } from '../model/state.ts';
import { clip, duration, instant, messageOf } from '../model/text.ts';
import type { Context } from '../panels/context.ts';
import { button, fill, h, iconButton, span } from '../widgets/dom.ts';

export class StepsBar {
  readonly element: HTMLElement;
  readonly #context: Context;
  readonly #done: () => void;
  readonly #chips = h('ol', { 'aria-label': 'Steps' });
  readonly #input: HTMLInputElement;
  readonly #options = h('div', { id: 'completions', role: 'listbox', 'aria-label': 'Completions' });
  readonly #problem = h('p', { role: 'alert' });
  readonly #popup = h('div', { class: 'completions', hidden: true }, this.#problem, this.#options);
  readonly #complete: () => void;
  #completions: Completion[] = [];
  #active = -1;

  /** `done` is called when the focus should return to the view. */
  constructor(context: Context, done: () => void) {
    this.#context = context;
    this.#done = done;
    this.#complete = latest(
      () => this.#loadCompletions(),
      () => this.#list([]),
    );
    const retype = (): void => {
      this.#problem.textContent = '';
      this.#popup.hidden = false;
      this.#activate(-1);
      this.#complete();
    };
    this.#input = h('input', {
      type: 'text',
      role: 'combobox',
      placeholder: 'Add a step, such as merge func=malloc (t)',
      spellcheck: 'false',
      autocomplete: 'off',
      'aria-label': 'Add a step',
      'aria-controls': 'completions',
      'aria-autocomplete': 'list',
      'aria-expanded': 'false',
      onfocus: retype,
      oninput: retype,
      onblur: () => ((this.#popup.hidden = true), (this.#input.ariaExpanded = 'false')),
      onkeydown: (event) => this.#onKey(event) && event.preventDefault(),
    });
    this.#popup.addEventListener('mousedown', (event) => event.preventDefault());
    this.element = h('div', { class: 'steps' }, this.#chips, h('div', { class: 'editor' }, this.#input, this.#popup));
  }

  focus(): void {
    this.#input.focus();
  }

  refresh(): void {
    const { state, other } = this.#context.session;
    const chip = (kind: string, value: string, title: string, remove: () => void): HTMLElement =>
      h(
        'li',
        { title: clip(title, 2000) },
        span('quiet', kind),
        span('value', clip(value)),
        iconButton('close', `Remove ${clip(title, 100)}`, () => (remove(), this.#done())),
      );
    const time = (key: 'zoom' | 'range', [start, end]: Span): HTMLElement =>
      chip(key, duration(end - start), `${key} from ${instant(start)} to ${instant(end)}`, () => this.#context.update({ [key]: null }));
    const steps = state.steps.map((step, index) => {
      const text = stepText(step);
      const [, operation = '', selector = '', value = ''] = /^\s*(\S*)\s*(\w*=|)(.*)$/s.exec(text) ?? [];
      // The end of a path says the most.
      const shown = selector === 'path=' ? value.replace(/^.*;/s, '…;') : selector === 'func=' ? value : selector + value;
      return chip(operation, shown, text, () => this.#context.update({ steps: state.steps.toSpliced(index, 1) }));
    });
    const clear =
      steps.length > 1 &&
      h(
        'li',
        { class: 'plain' },
        button('Clear', () => (this.#context.update({ steps: [] }), this.#done()), { class: 'link' }),
      );
    fill(
      this.#chips,
      !other && !!state.zoom && time('zoom', state.zoom),
      !other && !!state.range && time('range', state.range),
      ...steps,
      clear,
    );
  }

  async #loadCompletions(): Promise<void> {
    // Left empty, the field would not cross to the core.
    const { completions = [] } = await this.#context.figures({ complete: this.#input.value || ' ' });
    this.#list(completions);
  }

  #list(completions: Completion[]): void {
    this.#completions = completions;
    fill(
      this.#options,
      ...completions.map((item, i) =>
        h('div', { id: `completion-${i}`, role: 'option', onclick: () => this.#accept(item, true) }, clip(item.label)),
      ),
    );
    this.#input.ariaExpanded = String(completions.length > 0 && !this.#popup.hidden);
    this.#activate(-1);
  }

  #activate(index: number): void {
    this.#active = index;
    for (const [i, option] of [...this.#options.children].entries()) option.ariaSelected = String(i === index);
    this.#options.children[index]?.scrollIntoView({ block: 'nearest' });
    if (index < 0) this.#input.removeAttribute('aria-activedescendant');
    else this.#input.setAttribute('aria-activedescendant', `completion-${index}`);
  }

  #accept({ text, done }: Completion, submit: boolean): void {
    this.#input.value = text;
    this.#activate(-1);
    if (done && submit) void this.#submit(text);
    else this.#complete();
  }

  /** The step is tried first, so that a mistake stays in the editor with its message. */
  async #submit(text: string): Promise<void> {
    const { main, other, state } = this.#context.session;
    const steps = [...state.steps, text];
    try {
      await this.#context.track(new Session(main, other, { ...state, steps }).figures({ functions: { count: 1 } }));
    } catch (error) {
      this.#problem.textContent = messageOf(error);
      return;
    }
    this.#input.value = '';
    this.#context.update({ steps });
    this.#done();
  }

  #onKey({ key, shiftKey, isComposing }: KeyboardEvent): boolean {
    const { value } = this.#input;
    const count = this.#completions.length;
    const active = this.#completions[this.#active];
    const first = active ?? (value ? this.#completions[0] : undefined);
    if (isComposing) return false;
    if (key === 'ArrowDown' && count > 0) this.#activate((this.#active + 1) % count);
    else if (key === 'ArrowUp' && count > 0) this.#activate((Math.max(this.#active, 0) + count - 1) % count);
    else if (key === 'Tab' && !shiftKey && first && first.text !== value) this.#accept(first, false);
    else if (key === 'Enter' && active) this.#accept(active, true);
    else if (key === 'Enter' && value.trim()) void this.#submit(value);
    else if (key === 'Escape') this.#done();
    else return false;
    return true;
  }
}

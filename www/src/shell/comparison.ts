// The bar above a comparison: the two sides, their totals and the options.

import type { Comparison, Rename } from 'tracefold';
import { amount, clip, growth, signed } from '../model/text.ts';
import type { Context } from '../panels/context.ts';
import { button, checkbox, fill, h, iconButton, setOptions, span } from '../widgets/dom.ts';

export class ComparisonBar {
  readonly element: HTMLElement;
  readonly #context: Context;
  readonly #before = h('div', { class: 'side' });
  readonly #after = h('div', { class: 'side' });
  readonly #change = h('div', { class: 'side change' });
  readonly #threads = h('select', { 'aria-label': 'Threads to compare' });
  readonly #shares: HTMLInputElement;
  readonly #renames: HTMLButtonElement;
  #suggested: Rename[] = [];

  constructor(context: Context, stop: () => void) {
    this.#context = context;
    const shares = checkbox(
      'As shares',
      (checked) => context.update({ shares: checked }),
      'Compare each function’s share of its profile, for runs of different lengths',
    );
    this.#shares = shares.input;
    this.#threads.addEventListener('change', () => context.update({ threadName: this.#threads.value }));
    this.#renames = button('', () => this.#askRenames(), { hidden: true });
    const swap = iconButton('swap', 'Swap before and after', () => context.update({ swap: !context.session.state.swap }));
    const options = h('div', { class: 'options' }, this.#threads, shares.label, this.#renames, button('Stop comparing', stop));
    this.element = h(
      'section',
      { class: 'comparison', 'aria-label': 'Comparison' },
      this.#before,
      swap,
      this.#after,
      this.#change,
      options,
    );
  }

  show({ before, after, unit, threads, renames }: Comparison): void {
    const { sides, state } = this.#context.session;
    const [earlier, later] = state.swap ? sides.toReversed() : sides;
    const delta = after.total - before.total;
    fill(this.#before, h('small', {}, `Before: ${earlier?.name ?? ''}`), h('strong', {}, amount(before.total, unit)));
    fill(this.#after, h('small', {}, `After: ${later?.name ?? ''}`), h('strong', {}, amount(after.total, unit)));
    const change = delta === 0 ? 'None' : `${signed(amount(delta, unit), delta)} (${growth(before.total, after.total)})`;
    fill(this.#change, h('small', {}, 'Change'), h('strong', { class: delta > 0 ? 'more' : delta < 0 && 'less' }, change));
    this.#shares.checked = state.shares;
    if (!state.threadName || this.#threads.length === 0) {
      const shared = threads.filter((pair) => pair.beforeThread >= 0 && pair.afterThread >= 0).map(({ name }) => name);
      const names = [...new Set([...shared, state.threadName])].filter(Boolean);
      setOptions(this.#threads, [['', 'All threads'], ...names.map((name): [string, string] => [name, clip(name, 60)])], state.threadName);
    }
    this.#threads.value = state.threadName;
    this.#suggested = [...state.renames, ...renames];
    this.#renames.hidden = this.#suggested.length === 0;
    this.#renames.textContent = `Renames (${state.renames.length} of ${this.#suggested.length})…`;
  }

  #askRenames(): void {
    const pairs = this.#suggested;
    const apply = (): void => this.#context.update({ renames: pairs.filter((_, i) => boxes[i]?.input.checked) });
    const boxes = pairs.map((pair) => {
      const box = checkbox(`${clip(pair.before, 120)} → ${clip(pair.after, 120)}`, apply);
      box.input.checked = this.#context.session.state.renames.includes(pair);
      return box;
    });
    this.#context.popups.dialog(
      'Probable renames',
      h('p', {}, span('quiet', 'Tick the pairs that are one function, to compare them as one.')),
      ...boxes.map(({ label }) => label),
    );
  }
}

// The line at the top: what is open, and what can be done with all of it.

import type { Session } from '../model/session.ts';
import type { Source } from '../model/state.ts';
import { clip, duration, plural } from '../model/text.ts';
import { button, fill, h, icon, iconButton, setOptions, span } from '../widgets/dom.ts';

export interface Commands {
  open(): void;
  compare(): void;
  symbols(): void;
  download(): void;
  handOver(): void;
  close(): void;
  pickMember(): void;
  reopen(change: Partial<Source>): void;
  theme(): void;
  help(): void;
}

export class Header {
  readonly element = h('header', { class: 'header' });
  readonly #commands: Commands;

  constructor(commands: Commands) {
    this.#commands = commands;
  }

  show(session: Session | undefined): void {
    const run = (name: Exclude<keyof Commands, 'reopen'>) => (): void => this.#commands[name]();
    const always = [iconButton('theme', 'Switch between light and dark', run('theme')), iconButton('help', 'Keys (?)', run('help'))];
    this.element.classList.toggle('bare', !session);
    if (!session) {
      fill(this.element, h('div', { class: 'about' }), ...always);
      return;
    }
    const { info, entries, threads, extent, timeless } = session.main;
    const weights = h('select', { 'aria-label': 'Weight', onchange: () => this.#commands.reopen({ weight: weights.value }) });
    setOptions(
      weights,
      info.weights.toSorted().map((weight) => [weight, clip(weight, 40)]),
      info.weights[0] ?? '',
    );
    const facts = timeless ? info.format : [info.format, duration(extent[1] - extent[0]), plural(threads.length, 'thread')].join(' · ');
    fill(
      this.element,
      h(
        'button',
        { type: 'button', class: 'brand', title: 'Close the profile', 'aria-label': 'Close the profile', onclick: run('close') },
        icon('logo'),
        h('span', {}, 'Tracefold'),
      ),
      h(
        'div',
        { class: 'about' },
        h('h1', { title: clip(info.product) }, clip(session.sides.map((side) => side.name).join(' and '))),
        !session.other && span('quiet', facts),
      ),
      entries.length > 1 && button(`${entries.length} profiles…`, run('pickMember')),
      info.weights.length > 1 && weights,
      button('Open…', run('open')),
      button('Compare…', run('compare')),
      session.sides.some((side) => side.info.modules.length > 0) && button('Symbols…', run('symbols')),
      button('Download…', run('download')),
      h(
        'button',
        { type: 'button', 'aria-label': 'Open in Firefox Profiler', onclick: run('handOver') },
        span('roomy', 'Open in '),
        'Firefox Profiler…',
      ),
      ...always,
    );
  }
}

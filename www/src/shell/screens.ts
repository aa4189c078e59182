// The first screen, and the card that shows progress.

import type { Progress } from 'tracefold';
import { bytes, clip } from '../model/text.ts';
import { button, facts, h, icon } from '../widgets/dom.ts';

/** The host's own content, such as links to examples, goes into the slot. */
export function startScreen(choose: (folder: boolean) => void): HTMLElement {
  return h(
    'main',
    { class: 'start' },
    h('h1', {}, icon('logo'), 'Tracefold'),
    h(
      'p',
      { class: 'lead' },
      'Explore, transform and compare profiles.',
      h('br'),
      'They are read in this browser, and nothing is uploaded.',
    ),
    h(
      'div',
      { class: 'dropbox' },
      h('p', {}, 'Drop or paste a profile here'),
      h(
        'div',
        {},
        button('Choose files…', () => choose(false), { class: 'primary' }),
        button('Choose a folder…', () => choose(true)),
      ),
      h('small', {}, 'Two profiles make a comparison. Binaries beside a profile give it symbols.'),
    ),
    h('slot'),
    facts(
      ['Firefox', 'Raw Gecko and processed profiles, samply'],
      ['Tracers', 'uftrace.data, uftrace dump --chrome, LLVM XRay, Chrome trace events'],
      ['Samplers', 'perf script, pprof, V8 .cpuprofile, simpleperf, ART traces'],
      ['Others', 'Folded stacks, speedscope, DHAT, V8 .heapprofile'],
      ['Packed', 'Any of these in gzip, zstd, zip or tar'],
    ),
  );
}

export class ProgressCard {
  readonly element: HTMLElement;
  readonly #title = h('h2');
  readonly #bar = h('progress', { 'aria-label': 'Progress' });
  readonly #figure = h('span', { class: 'quiet' });

  constructor(cancel: () => void) {
    const card = h(
      'div',
      { class: 'card', role: 'status' },
      this.#title,
      this.#bar,
      h('footer', {}, this.#figure, button('Cancel', cancel)),
    );
    this.element = h('div', { class: 'progress', hidden: true }, card);
  }

  start(title: string): void {
    this.#title.textContent = clip(title, 200);
    this.#figure.textContent = '';
    this.#bar.removeAttribute('value');
    this.element.hidden = false;
  }

  show({ phase, loaded, total }: Progress): void {
    if (total > 0) this.#bar.value = loaded / total;
    this.#figure.textContent = `${phase === 'receive' ? 'Received' : 'Read'} ${bytes(loaded)}${total > 0 ? ` of ${bytes(total)}` : ''}`;
  }
}

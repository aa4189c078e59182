// The threads with their activity graphs. Here a user selects threads and a range.

import type { Category, ThreadActivity } from 'tracefold';
import { solid } from '../model/colors.ts';
import { same, type Span, type ViewState } from '../model/state.ts';
import { amount, clip, duration, plural, ticks } from '../model/text.ts';
import type { Context } from '../panels/context.ts';
import { button, checkbox, clamp, drag, fill, freshContext, h, hasCommandKey, iconButton, span } from '../widgets/dom.ts';
import { Table, type Rows } from '../widgets/table.ts';

const ROW = 26;
const FIRST_ROWS = 6;
const PLAIN: Category = { name: '', color: 'lightblue' };

function graph({ graphs }: ThreadActivity, palette: Category[], width: number): HTMLCanvasElement {
  const canvas = h('canvas');
  const height = ROW - 3;
  const context = freshContext(canvas, width, height);
  const columns = graphs[0]?.levels.length ?? 0;
  const tops = new Uint16Array(columns);
  // Columns on whole device pixels leave no seams.
  context.setTransform(canvas.width / columns, 0, 0, -canvas.height / 255, 0, canvas.height);
  for (const { category, levels } of graphs) {
    context.fillStyle = solid(palette[category] ?? PLAIN);
    for (let x = 0, end = 1; x < columns; x = end++) {
      const [level = 0, top = 0] = [levels[x], tops[x]];
      while (levels[end] === level && tops[end] === top) end++;
      if (level > 0) context.fillRect(x, top, end - x, level);
      tops.fill(top + level, x, end);
    }
  }
  return canvas;
}

/** Rounds away the digits that a pixel cannot tell, which keeps links short. */
function snap(value: number, precision: number): number {
  return Number(value.toFixed(clamp(Math.ceil(-Math.log10(precision)), 0, 9)));
}

export class Tracks {
  readonly element: HTMLElement;
  readonly #context: Context;
  readonly #table: Table<ThreadActivity>;
  readonly #ruler = h('div', { class: 'ruler' });
  readonly #length = h('span');
  readonly #selection: HTMLElement;
  readonly #all: HTMLInputElement;
  #width = 0;

  constructor(context: Context) {
    this.#context = context;
    const { threads, main } = context.session;
    this.#table = new Table<ThreadActivity>({
      label: 'Threads. Enter selects one, and Space adds one.',
      rowHeight: ROW,
      empty: 'This profile has no threads.',
      load: (first, count) => this.#load(first, count),
      key: ({ thread }) => thread,
      onError: (error) => context.fail(error),
      isSelected: (row) => this.#selected.includes(row.thread),
      onActivate: ({ thread }) => context.update({ threads: [thread] }),
      onKey: ({ thread }, { key }) => key === ' ' && (this.#toggle(thread), true),
      decorate: (element, row) => {
        element.dataset.thread = String(row.thread);
        element.classList.toggle('first', this.#startsProcess(row));
      },
    });
    this.#table.element.ariaMultiSelectable = 'true';
    this.#table.element.style.height = `min(${clamp(threads.length, 1, FIRST_ROWS + 0.5) * ROW}px, max(${2.5 * ROW}px, 20vh))`;
    const all = checkbox(`All ${plural(threads.length, 'thread')}`, (checked) =>
      context.update({ threads: checked ? 'all' : [threads[0]?.thread ?? 0] }),
    );
    this.#all = all.input;
    const zoom = iconButton('zoom', 'Zoom to the selected range', () => context.update({ zoom: context.session.state.range, range: null }));
    this.#selection = h(
      'div',
      { class: 'selection', hidden: true },
      h('div', { onpointerdown: (event) => event.stopPropagation() }, this.#length, zoom),
    );
    const corner = h(
      'div',
      { class: 'corner' },
      threads.length > 1 ? all.label : h('span'),
      button('Range…', () => this.#askRange(), { class: 'link' }),
    );
    const splitter = h('div', { class: 'splitter', onpointerdown: (event) => this.#resize(event) });
    const overlay = h('div', { class: 'overlay' }, this.#selection);
    const area = h(
      'div',
      { class: 'area', onpointerdown: (event) => this.#onPress(event) },
      h('div', { class: 'top' }, corner, this.#ruler),
      this.#table.element,
      overlay,
    );
    this.element = h(
      'section',
      {
        class: main.timeless ? 'tracks timeless' : 'tracks',
        hidden: main.timeless && threads.length === 1,
        'aria-label': 'Threads and time',
      },
      area,
      splitter,
    );
    new ResizeObserver(() => this.#measure()).observe(this.#table.element);
  }

  refresh(previous?: ViewState): void {
    const { range, zoom } = this.#context.session.state;
    this.#all.checked = this.#selected.length === this.#context.session.threads.length;
    if (same(previous?.zoom, zoom)) this.#table.render();
    else this.#redraw();
    this.#selection.hidden = !range;
    if (!range) return;
    const [left, right] = [this.#shareOf(range[0]), this.#shareOf(range[1])];
    Object.assign(this.#selection.style, { left: `${100 * left}%`, width: `${100 * (right - left)}%` });
    this.#selection.classList.toggle('late', right > 0.5);
    this.#length.textContent = duration(range[1] - range[0]);
  }

  /** Selects the thread so many rows from the selected one. */
  step(rows: number): void {
    const { threads, selectedThreads } = this.#context.session;
    const index = (threads.findIndex((thread) => thread === selectedThreads[0]) + rows + threads.length) % threads.length;
    this.#table.moveTo(index);
    this.#context.update({ threads: [threads[index]?.thread ?? 0] });
  }

  get #selected(): number[] {
    return this.#context.session.selectedThreads.map(({ thread }) => thread);
  }

  get #span(): Span {
    const { state, main } = this.#context.session;
    return state.zoom ?? main.extent;
  }

  #shareOf(time: number): number {
    const [start, end] = this.#span;
    return clamp((time - start) / (end - start), 0, 1);
  }

  #measure(): void {
    const { offsetWidth, clientWidth } = this.#table.element;
    this.element.style.setProperty('--scrollbar', `${offsetWidth - clientWidth}px`);
    if (this.#ruler.clientWidth === this.#width) return;
    this.#width = this.#ruler.clientWidth;
    this.#redraw();
  }

  #redraw(): void {
    if (this.#width === 0) return;
    const marks = ticks(...this.#span, this.#width, 90).map(({ at, label }) => {
      const mark = span('', label);
      mark.style.left = `${100 * this.#shareOf(at)}%`;
      return mark;
    });
    fill(this.#ruler, ...marks);
    this.#table.reload();
  }

  #startsProcess({ thread, pid }: ThreadActivity): boolean {
    const { threads } = this.#context.session;
    return threads.find((other) => other.pid === pid)?.thread === thread;
  }

  async #load(first: number, count: number): Promise<Rows<ThreadActivity>> {
    const { threads, main } = this.#context.session;
    const [start, end] = this.#span;
    const width = this.#width;
    const wanted = threads.slice(first, first + count).map(({ thread }) => thread);
    const { activity = [], palette } = await this.#context.track(
      main.profile.view({ activity: { start, end, width: Math.round(width * devicePixelRatio), threads: wanted } }),
    );
    const label = (row: ThreadActivity): HTMLElement[] => {
      const process = row.processName || `Process ${row.pid}`;
      const title = `${clip(row.name)} (thread ${row.tid})\n${clip(process)} (${row.pid})\n${amount(row.weight, row.unit)}, busy for ${duration(row.busy)}, ${plural(row.markers, 'marker')}`;
      const several = threads[0]?.pid !== threads.at(-1)?.pid;
      const namesake = threads.some((other) => other.name === row.name && other.pid === row.pid && other.thread !== row.thread);
      return [
        several && h('span', { class: 'process', title }, this.#startsProcess(row) && clip(process)),
        h('span', { class: 'thread', title }, clip(row.name) || `Thread ${row.tid}`, namesake && h('small', {}, ` ${row.tid}`)),
      ].filter((part) => part !== false);
    };
    const columns = [
      { title: 'Thread', width: 'var(--labels)', class: 'label', cell: label },
      {
        title: 'Activity',
        width: 'minmax(0, 1fr)',
        class: 'graph',
        cell: (row: ThreadActivity) => graph(row, main.hasCategories ? palette : [], width),
      },
    ];
    return { count: threads.length, first, rows: activity, columns };
  }

  #toggle(thread: number): void {
    const selected = this.#selected;
    const threads = selected.includes(thread) ? selected.filter((other) => other !== thread) : [...selected, thread];
    if (threads.length > 0) this.#context.update({ threads });
  }

  #pick(thread: number, event: MouseEvent): void {
    const order = this.#context.session.threads.map((row) => row.thread);
    const ends = [order.indexOf(this.#selected[0] ?? thread), order.indexOf(thread)];
    if (hasCommandKey(event)) this.#toggle(thread);
    else this.#context.update({ threads: event.shiftKey ? order.slice(Math.min(...ends), Math.max(...ends) + 1) : [thread] });
  }

  #onPress(down: PointerEvent): void {
    const target = down.target as HTMLElement;
    const thread = target.closest<HTMLElement>('[data-thread]')?.dataset.thread;
    if (down.button !== 0) return;
    if (!target.closest('.graph, .ruler') || this.#context.session.main.timeless) {
      if (thread) this.#pick(Number(thread), down);
      return;
    }
    const [start, end] = this.#span;
    const { left, width } = this.#ruler.getBoundingClientRect();
    const perPixel = (end - start) / width;
    const timeAt = (x: number): number => snap(start + clamp(x - left, 0, width) * perPixel, perPixel / 4);
    // A press near an end of the range moves that end.
    const { range } = this.#context.session.state;
    const pressed = timeAt(down.clientX);
    const near = range?.findIndex((edge) => Math.abs(edge - pressed) < 5 * perPixel) ?? -1;
    const anchor = near < 0 ? pressed : (range?.[1 - near] ?? pressed);
    let started = false;
    const move = ({ clientX }: PointerEvent): void => {
      const time = timeAt(clientX);
      if (time === anchor) return;
      this.#context.update({ range: [Math.min(anchor, time), Math.max(anchor, time)] }, started);
      started = true;
    };
    drag(down, move, (moved) => {
      if (moved) return;
      if (thread && (hasCommandKey(down) || down.shiftKey || !same(this.#selected, [Number(thread)]))) this.#pick(Number(thread), down);
      else this.#context.update({ range: null });
    });
  }

  #resize(down: PointerEvent): void {
    const { element } = this.#table;
    const [height, most] = [
      element.offsetHeight,
      Math.min(this.#context.session.threads.length * ROW, (this.element.parentElement?.clientHeight ?? 0) * 0.7),
    ];
    drag(
      down,
      (event) => (element.style.height = `${clamp(height + event.clientY - down.clientY, ROW, most)}px`),
      () => undefined,
    );
  }

  #askRange(): void {
    const [from, to] = (this.#context.session.range ?? this.#span).map((value) =>
      h('input', { type: 'number', step: 'any', required: true, value }),
    );
    if (!from || !to) return;
    const onsubmit = (event: SubmitEvent): void => {
      event.preventDefault();
      dialog.close();
      this.#context.update({ range: [from.valueAsNumber, to.valueAsNumber] });
    };
    const oninput = (): void => to.setCustomValidity(to.valueAsNumber > from.valueAsNumber ? '' : 'The end must come after the start.');
    const fields = [h('label', { class: 'field' }, 'Start (ms)', from), h('label', { class: 'field' }, 'End (ms)', to)];
    const dialog = this.#context.popups.dialog(
      'Select a range',
      h('form', { onsubmit, oninput }, ...fields, h('footer', {}, h('button', { class: 'primary' }, 'Select'))),
    );
    from.select();
  }
}

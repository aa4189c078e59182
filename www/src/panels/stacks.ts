// The flame graph, the differential flame graph and the time-ordered chart.

import type { Box, Viewport } from 'tracefold';
import { changeFill, frameFill, mutedFill } from '../model/colors.ts';
import type { Figures } from '../model/session.ts';
import { same, type ViewState } from '../model/state.ts';
import { duration, instant, shortName } from '../model/text.ts';
import { Chart, type Boxes } from '../widgets/chart.ts';
import type { Painted } from '../widgets/chartDrawing.ts';
import { h, type Child } from '../widgets/dom.ts';
import type { Context, Frame, Panel } from './context.ts';
import { describeFrame, onFrameKey, showFrameMenu } from './frames.ts';

interface FrameBox extends Painted {
  /** Left out where the box stands for several. */
  frame?: Frame;
}

export class StacksPanel implements Panel {
  readonly element: HTMLElement;
  readonly #context: Context;
  readonly #kind: 'flame' | 'timeline';
  readonly #chart: Chart<FrameBox>;
  readonly #caption = h('p', { class: 'caption', hidden: true });
  #figures?: Figures;
  /** A timeline has many boxes for one node, and this tells which was selected. */
  #chosen?: FrameBox;

  constructor(context: Context, kind: 'flame' | 'timeline') {
    this.#context = context;
    this.#kind = kind;
    this.#chart = new Chart<FrameBox>({
      label: `${kind === 'flame' ? 'Flame graph' : 'Stack chart'}. The arrow keys select a frame.`,
      empty: 'No samples match. Try other threads, a wider range or fewer steps.',
      timed: kind === 'timeline',
      dark: () => context.dark(),
      load: (viewport) => this.#load(viewport),
      onError: (error) => context.fail(error),
      isSelected: (box) => this.#isSelected(box),
      onSelect: (box) => context.select((this.#chosen = box)?.frame),
      onHover: (box, event) => context.popups.tooltip(box, event, (subject) => this.#describe(subject)),
      onKey: ({ frame }, event) => onFrameKey(context, frame, event),
      onMenu: ({ frame }, x, y) => showFrameMenu(context, frame, x, y),
    });
    this.element = this.#chart.element;
    this.element.append(this.#caption);
  }

  focus(): void {
    this.#chart.scroller.focus();
  }

  refresh(previous?: ViewState): void {
    const { state } = this.#context.session;
    // A place in a flame graph means nothing in another, whereas a time stays a time.
    const keys: (keyof ViewState)[] =
      this.#kind === 'flame' ? ['range', 'zoom', 'steps', 'invert', 'threads', 'hideIdle', 'table', 'threadName'] : ['range', 'zoom'];
    if (keys.some((key) => !same(previous?.[key], state[key]))) this.#chart.restart();
    else this.#chart.reload();
  }

  #isSelected({ frame, start, end, depth }: FrameBox): boolean {
    const [selected, chosen] = [this.#context.frame, this.#chosen];
    const isChosen = chosen?.depth === depth && start < chosen.end && chosen.start < end;
    if (!frame) return isChosen && !chosen.frame && !selected;
    return frame.node === selected?.node && frame.inverted === selected?.inverted && (this.#kind === 'flame' || isChosen);
  }

  async #load(viewport: Viewport): Promise<Boxes<FrameBox>> {
    const { session } = this.#context;
    const { search } = session.state;
    const inverted = this.#kind === 'flame' && session.state.invert;
    const part = this.#kind === 'flame' ? { flame: viewport } : { timeline: viewport, range: session.chartRange };
    const figures = (this.#figures = await this.#context.figures({ invert: inverted, search, ...part }));
    const chart = figures.flame ?? figures.view?.timeline ?? { start: 0, end: 1, depths: 0, boxes: [], funcs: [] };
    const thread = session.selectedThreads.length > 1 ? session.main.threads[chart.thread ?? -1] : undefined;
    this.#caption.hidden = !thread;
    this.#caption.textContent = `Shows ${thread?.name ?? ''}, the busiest of the selected threads`;

    const dark = this.#context.dark();
    const fills = new Map<number, string>();
    const fillOf = ({ label, category, weights, before }: Box, text: string): string => {
      if (figures.comparison) return changeFill(before?.total ?? 0, before ? (weights?.total ?? 0) : 0, dark);
      const key = label * figures.palette.length + category;
      const fill = fills.get(key) ?? frameFill(figures.palette[category], text, figures.colorsByName && label >= 0, dark);
      fills.set(key, fill);
      return fill;
    };
    const boxes = chart.boxes.map((box): FrameBox => {
      const { start, end, depth, node, weights, before } = box;
      const func = chart.funcs[box.label];
      const text = func ? shortName(func) : '';
      const faint = search !== '' && !func?.match;
      const frame = func && { func, category: figures.palette[box.category], node, inverted, weights, before };
      return { start, end, depth, text, faint, frame, fill: faint ? mutedFill(dark) : fillOf(box, text) };
    });
    return { ...chart, boxes };
  }

  #describe({ frame, start, end }: FrameBox): Child[] {
    if (!frame || !this.#figures) return ['Several frames. Zoom in to tell them apart.'];
    if (this.#kind === 'flame') return describeFrame(frame, this.#figures);
    return describeFrame(frame, this.#figures, ['Duration', duration(end - start)], ['Start', instant(start)]);
  }
}

// A canvas of boxes in rows, to pan and zoom. It draws the boxes that it has at
// once, stretched if need be, and meanwhile asks for those of the new window.

import type { Viewport } from 'tracefold';
import { ink } from '../model/colors.ts';
import { latest } from '../model/latest.ts';
import type { Span } from '../model/state.ts';
import { clamp, drag, freshContext, h, hasCommandKey, iconButton } from './dom.ts';
import { boxAt, drawAxis, drawBoxes, neighbour, outline, ROW, type Geometry, type Painted } from './chartDrawing.ts';

export interface Boxes<B> {
  start: number;
  end: number;
  depths: number;
  boxes: B[];
  /** Draws what is not a box. */
  decorate?(context: CanvasRenderingContext2D, geometry: Geometry): void;
}

export interface ChartOptions<B> {
  label: string;
  empty: string;
  /** Whether the units are ms, which get a ruler. */
  timed: boolean;
  /** The pixels on the left that are kept free of boxes. */
  gutter?: number;
  dark(): boolean;
  load(viewport: Viewport): Promise<Boxes<B>>;
  onError(error: unknown): void;
  isSelected(box: B): boolean;
  onSelect(box: B | undefined): void;
  onHover(box: B | undefined, event: MouseEvent): void;
  onKey?(box: B, event: KeyboardEvent): boolean;
  onMenu?(box: B, x: number, y: number): void;
}

const AXIS = 22;
/** Boxes are loaded this share of the window, and this many rows, beyond each edge. */
const MARGIN = 0.15;
const EXTRA_ROWS = 8;

export class Chart<B extends Painted> {
  readonly element: HTMLElement;
  readonly scroller: HTMLElement;
  readonly reload: () => void;
  readonly #options: ChartOptions<B>;
  readonly #canvas = h('canvas');
  readonly #spacer = h('div', { class: 'spacer' }, this.#canvas);
  readonly #empty: HTMLElement;
  readonly #thumb = h('div', { class: 'thumb' });
  #data: Boxes<B> = { start: 0, end: 1, depths: 0, boxes: [] };
  /** Undefined while all of the chart shows. */
  #window?: Span;
  #hovered?: B;
  #drawing = false;

  constructor(options: ChartOptions<B>) {
    this.#options = options;
    this.reload = latest(
      () => this.#load(),
      (error) => options.onError(error),
    );
    this.#empty = h('p', { class: 'empty', hidden: true }, options.empty);
    this.scroller = h('div', { class: 'scroller', tabindex: 0, role: 'application', 'aria-label': options.label }, this.#spacer);
    const buttons = h(
      'div',
      { class: 'zoom' },
      iconButton('minus', 'Zoom out (-)', () => this.#zoom(2)),
      iconButton('plus', 'Zoom in (+, or Ctrl and the wheel)', () => this.#zoom(0.5)),
      iconButton('fit', 'Show everything (0)', () => this.#show()),
    );
    const bar = h('div', { class: 'position', onpointerdown: (event) => this.#dragThumb(event) }, this.#thumb);
    this.element = h('div', { class: 'chart' }, this.scroller, bar, buttons, this.#empty);
    this.scroller.addEventListener('scroll', () => this.#moved());
    this.scroller.addEventListener('keydown', (event) => this.#onKey(event) && event.preventDefault());
    this.scroller.addEventListener('contextmenu', (event) => this.#onMenu(event));
    this.#canvas.addEventListener('wheel', (event) => this.#onWheel(event), { passive: false });
    this.#canvas.addEventListener('pointerdown', (event) => this.#onPress(event));
    this.#canvas.addEventListener('dblclick', (event) => this.#fit(this.#boxAt(event)));
    this.#canvas.addEventListener('mousemove', (event) => this.#hover(event.buttons ? undefined : this.#boxAt(event), event));
    this.#canvas.addEventListener('mouseleave', (event) => this.#hover(undefined, event));
    new ResizeObserver(() => this.#moved()).observe(this.scroller);
  }

  /** Loads another chart, and shows all of it. */
  restart(): void {
    this.#window = undefined;
    this.reload();
  }

  get #span(): Span {
    return this.#window ?? [this.#data.start, this.#data.end];
  }

  get #geometry(): Geometry {
    const { clientWidth: width, clientHeight: height, scrollTop } = this.scroller;
    const [start, end] = this.#span;
    const left = this.#options.gutter ?? 0;
    const top = this.#options.timed ? AXIS : 2;
    return {
      start,
      end,
      left,
      top,
      width,
      height,
      scrollTop,
      scale: Math.max(1, width - left) / (end - start || 1),
      ink: ink(this.#options.dark()),
    };
  }

  get #selected(): B | undefined {
    return this.#data.boxes.find((box) => this.#options.isSelected(box));
  }

  async #load(): Promise<void> {
    const { width, left, height, scrollTop, scale, top } = this.#geometry;
    const firstDepth = Math.max(0, Math.floor(scrollTop / ROW) - EXTRA_ROWS);
    const viewport: Viewport = { width: Math.max(1, width - left), firstDepth, depths: Math.ceil(height / ROW) + 2 * EXTRA_ROWS };
    if (this.#window) {
      const margin = (this.#window[1] - this.#window[0]) * MARGIN;
      viewport.start = Math.max(this.#data.start, this.#window[0] - margin);
      viewport.end = Math.min(this.#data.end, this.#window[1] + margin);
      viewport.width = Math.max(1, Math.round((viewport.end - viewport.start) * scale));
    }
    this.#data = await this.#options.load(viewport);
    this.#hovered = undefined;
    this.#spacer.style.height = `${top + (this.#data.depths + 2) * ROW}px`;
    this.#empty.hidden = this.#data.depths > 0;
    this.#redraw();
  }

  #moved(): void {
    if (!this.element.isConnected) return;
    this.#redraw();
    this.reload();
  }

  #redraw(): void {
    if (this.#drawing) return;
    this.#drawing = true;
    requestAnimationFrame(() => {
      this.#drawing = false;
      if (this.element.isConnected) this.#draw();
    });
  }

  #draw(): void {
    const geometry = this.#geometry;
    const { width, height, start, end } = geometry;
    Object.assign(this.#canvas.style, { width: `${width}px`, height: `${height}px` });
    const context = freshContext(this.#canvas, width, height);
    if (this.#options.timed) drawAxis(context, geometry, 'grid');
    drawBoxes(context, geometry, this.#data.boxes);
    outline(context, geometry, this.#hovered, geometry.ink.faint, 1);
    outline(context, geometry, this.#selected, geometry.ink.text, 2);
    this.#data.decorate?.(context, geometry);
    if (this.#options.timed) drawAxis(context, geometry, 'ruler');
    const whole = this.#data.end - this.#data.start;
    this.#thumb.hidden = !this.#window;
    Object.assign(this.#thumb.style, {
      left: `min(${(100 * (start - this.#data.start)) / whole}%, 100% - 16px)`,
      width: `${(100 * (end - start)) / whole}%`,
    });
  }

  /** Moves the window, keeping it inside the chart. */
  #show(start = -Infinity, length = Infinity): void {
    const { start: low, end: high } = this.#data;
    const from = clamp(start, low, high - length);
    this.#window = length >= high - low ? undefined : [from, from + length];
    this.#moved();
  }

  /** Narrower windows would be lost in the rounding of their ends. */
  get #narrowest(): number {
    return Math.max(this.#options.timed ? 1e-5 : 0, Math.abs(this.#data.end) * 1e-11);
  }

  #zoom(factor: number, x?: number): void {
    const { start, end, left, scale } = this.#geometry;
    const selected = this.#selected;
    const middle = selected ? clamp((selected.start + selected.end) / 2, start, end) : (start + end) / 2;
    const anchor = x === undefined ? middle : start + Math.max(0, x - left) / scale;
    const length = Math.max(this.#narrowest, (end - start) * factor);
    this.#show(anchor - ((anchor - start) * length) / (end - start), length);
  }

  #pan(pixels: number): void {
    const { start, end, scale } = this.#geometry;
    if (this.#window) this.#show(start + pixels / scale, end - start);
  }

  #fit(box: B | undefined): void {
    if (!box) this.#show();
    else if (box.end > box.start) this.#show(box.start, Math.max(this.#narrowest, box.end - box.start));
  }

  #boxAt({ clientX, clientY }: MouseEvent): B | undefined {
    const { left, top } = this.#canvas.getBoundingClientRect();
    return boxAt(this.#geometry, this.#data.boxes, clientX - left, clientY - top);
  }

  #hover(box: B | undefined, event: MouseEvent): void {
    if (box !== this.#hovered) this.#redraw();
    this.#hovered = box;
    this.#options.onHover(box, event);
  }

  #select(box: B | undefined): void {
    this.#options.onSelect(box);
    this.#redraw();
  }

  #onWheel(event: WheelEvent): void {
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : ROW;
    if (hasCommandKey(event)) this.#zoom(Math.exp(clamp(event.deltaY * unit, -40, 40) / 100), event.offsetX);
    else if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) this.#pan((event.deltaX || event.deltaY) * unit);
    else return;
    event.preventDefault();
    this.#hover(undefined, event);
  }

  #onPress(down: PointerEvent): void {
    if (down.button !== 0) return;
    let last = down;
    const move = (event: PointerEvent): void => {
      this.scroller.scrollTop -= event.clientY - last.clientY;
      this.#pan(last.clientX - event.clientX);
      last = event;
    };
    drag(down, move, (moved) => moved || this.#select(this.#boxAt(down)));
  }

  #dragThumb(down: PointerEvent): void {
    const [start, end] = this.#span;
    const perPixel = (this.#data.end - this.#data.start) / this.element.clientWidth;
    drag(
      down,
      (event) => this.#show(start + (event.clientX - down.clientX) * perPixel, end - start),
      () => undefined,
    );
  }

  #onMenu(event: MouseEvent): void {
    // The menu key sends the event to the scroller.
    const byKey = event.target === this.scroller;
    const box = byKey ? this.#selected : this.#boxAt(event);
    if (!box || !this.#options.onMenu) return;
    event.preventDefault();
    this.#select(box);
    const { left, top } = this.#canvas.getBoundingClientRect();
    const geometry = this.#geometry;
    if (!byKey) this.#options.onMenu(box, event.clientX, event.clientY);
    else
      this.#options.onMenu(
        box,
        left + Math.max(0, box.start - geometry.start) * geometry.scale,
        top + geometry.top + (box.depth + 1) * ROW - geometry.scrollTop,
      );
  }

  #walk(key: string): void {
    const from = this.#selected;
    const box = from ? neighbour(this.#data.boxes, from, key) : this.#data.boxes.find(({ end }) => end >= this.#span[0]);
    if (!box) return;
    const { start, end, height, top, scrollTop } = this.#geometry;
    this.scroller.scrollTop = clamp(scrollTop, top + (box.depth + 2) * ROW - height, (box.depth - 1) * ROW);
    if (box.end <= start || box.start >= end)
      this.#show(box.end <= start ? box.end - (end - start) / 2 : box.start - (end - start) / 2, end - start);
    this.#select(box);
  }

  #onKey(event: KeyboardEvent): boolean {
    const { key, shiftKey } = event;
    const selected = this.#selected;
    if (selected && this.#options.onKey?.(selected, event)) return true;
    if (hasCommandKey(event)) return false;
    if (key === '+' || key === '=' || key === 'q') this.#zoom(0.5);
    else if (key === '-' || key === 'e') this.#zoom(2);
    else if (key === '0') this.#show();
    else if (key === 'Enter') this.#fit(selected);
    else if (key === 'Escape' && selected) this.#select(undefined);
    else if (!key.startsWith('Arrow')) return false;
    else if (!shiftKey) this.#walk(key);
    else if (key === 'ArrowLeft' || key === 'ArrowRight') this.#pan(key === 'ArrowLeft' ? -120 : 120);
    else this.scroller.scrollTop += (key === 'ArrowUp' ? -4 : 4) * ROW;
    return true;
  }
}

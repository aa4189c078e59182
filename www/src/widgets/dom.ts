// Builds elements. A string is always a text node, so no text becomes markup.

export type Child = Node | string | false | undefined;
type Listeners = { [K in keyof HTMLElementEventMap as `on${K}`]?: (event: HTMLElementEventMap[K]) => void };
type Attributes = Listeners & Record<string, unknown>;

/** An attribute that is `true` is set empty; one that is `false` or undefined is left out. */
export function h<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[K] {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') element.addEventListener(name.slice(2), value as EventListener);
    else if (typeof value === 'string' || typeof value === 'number') element.setAttribute(name, String(value));
    else if (value === true) element.setAttribute(name, '');
  }
  fill(element, ...children);
  return element;
}

export function fill(element: Element, ...children: Child[]): void {
  element.replaceChildren(...children.filter((child) => child !== false && child !== undefined));
}

export function span(className: string, ...children: Child[]): HTMLElement {
  return h('span', { class: className }, ...children);
}

export function button(label: Child, onclick: () => void, attributes: Attributes = {}): HTMLButtonElement {
  return h('button', { type: 'button', onclick, ...attributes }, label);
}

const ICONS = {
  logo: 'M2 3h12M2 6.4h7.5M12.6 6.4H14M2 9.7h4.5M2 13h2',
  close: 'M4 4l8 8M12 4l-8 8',
  plus: 'M8 3.5v9M3.5 8h9',
  minus: 'M3.5 8h9',
  fit: 'M2.5 4v8M13.5 4v8M5 8h6M6.5 6.5 5 8l1.5 1.5M9.5 6.5 11 8l-1.5 1.5',
  zoom: 'M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9zM10.5 10.5 14 14M5 7h4M7 5v4',
  theme: 'M13.5 9.5a5.8 5.8 0 1 1-7-7 4.7 4.7 0 0 0 7 7z',
  help: 'M5.5 6a2.5 2.5 0 1 1 3.8 2.1C8.5 8.6 8 9 8 10M8 12.7v.1',
  swap: 'M3 5.5h10l-2.5-2.5M13 10.5H3l2.5 2.5',
};

export function icon(name: keyof typeof ICONS): SVGElement {
  const space = 'http://www.w3.org/2000/svg';
  const svg = document.createElementNS(space, 'svg');
  svg.setAttribute('viewBox', '0 0 16 16');
  svg.setAttribute('aria-hidden', 'true');
  svg.appendChild(document.createElementNS(space, 'path')).setAttribute('d', ICONS[name]);
  return svg;
}

export function iconButton(name: keyof typeof ICONS, label: string, onclick: () => void): HTMLButtonElement {
  return button(icon(name), onclick, { class: 'icon', 'aria-label': label, title: label });
}

export function checkbox(
  text: string,
  onchange?: (checked: boolean) => void,
  title?: string,
): { label: HTMLLabelElement; input: HTMLInputElement } {
  const input = h('input', { type: 'checkbox', onchange: () => onchange?.(input.checked) });
  return { input, label: h('label', { class: 'check', title }, input, text) };
}

export function setOptions(select: HTMLSelectElement, options: [value: string, text: string][], chosen: string): void {
  select.replaceChildren(...options.map(([value, text]) => new Option(text, value, false, value === chosen)));
}

export function swatch(color: string): HTMLElement {
  const element = span('swatch');
  element.style.background = color;
  return element;
}

/** Rows of a label and a value. Those without a value are left out. */
export function facts(...rows: [label: string, value: Child][]): HTMLElement {
  return h('dl', { class: 'facts' }, ...rows.flatMap(([label, value]) => (value ? [h('dt', {}, label), h('dd', {}, value)] : [])));
}

export function clamp(value: number, low: number, high: number): number {
  return Math.max(low, Math.min(high, value));
}

export function hasCommandKey(event: KeyboardEvent | MouseEvent): boolean {
  return event.ctrlKey || event.metaKey || event.altKey;
}

export function isTextInput(target: EventTarget | undefined): boolean {
  return target instanceof HTMLInputElement && target.type !== 'checkbox' && target.type !== 'radio';
}

/**
 * Follows the pointer until it is released. A press that moves less than a few
 * pixels is a click: `move` is not called, and `end` is told so.
 */
export function drag(down: PointerEvent, move: (event: PointerEvent) => void, end: (moved: boolean) => void): void {
  const target = down.currentTarget as HTMLElement;
  const listening = new AbortController();
  const options = { signal: listening.signal };
  let moved = false;
  const onMove = (event: PointerEvent): void => {
    moved ||= Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) > 3;
    if (moved) move(event);
  };
  target.setPointerCapture(down.pointerId);
  target.addEventListener('pointermove', onMove, options);
  for (const type of ['pointerup', 'pointercancel']) {
    target.addEventListener(type, () => (listening.abort(), end(moved)), options);
  }
}

/** Sizes a canvas for the screen's pixels, clears it, and returns a context that counts CSS pixels. */
export function freshContext(canvas: HTMLCanvasElement, width: number, height: number): CanvasRenderingContext2D {
  const [columns, rows] = [Math.round(width * devicePixelRatio), Math.round(height * devicePixelRatio)];
  if (canvas.width !== columns || canvas.height !== rows) Object.assign(canvas, { width: columns, height: rows });
  const context = canvas.getContext('2d');
  if (!context) throw new Error('this browser cannot draw on a canvas');
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  context.clearRect(0, 0, width, height);
  return context;
}

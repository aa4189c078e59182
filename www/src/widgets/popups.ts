// Tooltips, menus and dialogs. They lie in the browser's top layer, so that a
// small viewer inside another page does not cut them off.

import { clamp, fill, h, hasCommandKey, iconButton, type Child } from './dom.ts';

export interface MenuItem {
  label: string;
  /** The key that does the same. */
  key?: string;
  /** Quiet text after the label. */
  detail?: string;
  startsGroup?: boolean;
  run(): void;
}

function place(popup: HTMLElement, x: number, y: number, gap: number): void {
  const { clientWidth, clientHeight } = document.documentElement;
  Object.assign(popup.style, { left: '0', top: '0' });
  const { width, height } = popup.getBoundingClientRect();
  const top = y + gap + height > clientHeight ? y - gap - height : y + gap;
  Object.assign(popup.style, {
    left: `${clamp(x + gap, 4, clientWidth - width - 4)}px`,
    top: `${clamp(top, 4, clientHeight - height - 4)}px`,
  });
}

export class Popups {
  readonly element = h('div');
  readonly #tooltip = h('div', { class: 'tooltip', role: 'tooltip', popover: 'manual' });
  #subject?: object;
  #closeMenu?: () => void;

  constructor() {
    this.element.append(this.#tooltip);
  }

  /** `content` is asked once for each subject, and may take its time. Without a subject the tooltip goes. */
  tooltip<T extends object>(
    subject: T | undefined,
    { clientX, clientY }: MouseEvent,
    content: (subject: T) => Child[] | Promise<Child[]>,
  ): void {
    if (!subject || this.#closeMenu) this.hideTooltip();
    else if (subject === this.#subject) place(this.#tooltip, clientX, clientY, 14);
    else {
      this.#subject = subject;
      const show = (children: Child[]): void => {
        if (subject !== this.#subject) return;
        fill(this.#tooltip, ...children);
        this.#tooltip.togglePopover(true);
        place(this.#tooltip, clientX, clientY, 14);
      };
      Promise.resolve(content(subject)).then(show, () => this.hideTooltip());
    }
  }

  hideTooltip(): void {
    this.#subject = undefined;
    if (this.#tooltip.matches(':popover-open')) this.#tooltip.hidePopover();
  }

  menu(title: string, items: MenuItem[], x: number, y: number): void {
    this.#closeMenu?.();
    this.hideTooltip();
    const opener = (this.element.getRootNode() as ShadowRoot).activeElement as HTMLElement | null;
    const close = (this.#closeMenu = (): void => {
      if (this.#closeMenu !== close) return;
      this.#closeMenu = undefined;
      opener?.focus({ preventScroll: true });
      menu.remove();
    });
    const choose = (item: MenuItem): void => (close(), item.run());
    const buttons = items.map((item) => {
      const entry = h(
        'button',
        {
          type: 'button',
          role: 'menuitem',
          class: item.startsGroup && 'group',
          onclick: () => choose(item),
          onmousemove: () => entry.focus(),
        },
        h('span', {}, item.label),
        h('small', {}, item.detail),
        item.key && h('kbd', {}, item.key),
      );
      // Safari gives a pressed button no focus, which would close the menu before the click.
      entry.addEventListener('mousedown', (event) => event.preventDefault());
      return entry;
    });
    const onkeydown = (event: KeyboardEvent): void => {
      event.stopPropagation();
      const at = buttons.indexOf(event.target as HTMLButtonElement);
      const next = ({ ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: -1 } as Partial<Record<string, number>>)[event.key];
      const item = hasCommandKey(event) ? undefined : items.find(({ key }) => key === event.key);
      if (next !== undefined) buttons.at(next % buttons.length)?.focus();
      else if (item) choose(item);
      else if (event.key === 'Escape' || event.key === 'Tab') close();
      else return;
      event.preventDefault();
    };
    const menu = h(
      'div',
      { class: 'menu', role: 'menu', popover: 'manual', 'aria-label': title, onkeydown },
      h('p', {}, title),
      ...buttons,
    );
    menu.addEventListener('focusout', ({ relatedTarget }) => menu.contains(relatedTarget as Node | null) || close());
    menu.addEventListener('contextmenu', (event) => event.preventDefault());
    this.element.append(menu);
    menu.showPopover();
    place(menu, x, y, 2);
    buttons[0]?.focus();
  }

  /** The dialog is removed when it closes. */
  dialog(title: string, ...content: Child[]): HTMLDialogElement {
    this.hideTooltip();
    const header = h(
      'header',
      {},
      h('h2', {}, title),
      iconButton('close', 'Close', () => dialog.close()),
    );
    const dialog = h(
      'dialog',
      { 'aria-label': title, onclose: () => dialog.remove(), onkeydown: (event) => event.stopPropagation() },
      header,
      ...content,
    );
    this.element.append(dialog);
    dialog.showModal();
    return dialog;
  }
}

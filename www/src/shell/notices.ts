// What a user should know about the profile, in words, above it.

import { clip } from '../model/text.ts';
import { fill, h, iconButton } from '../widgets/dom.ts';

export interface Notice {
  /** A dismissed notice stays away for as long as its key is the same. */
  key: string;
  text: string;
  action?: HTMLElement;
}

export class Notices {
  readonly element = h('div', { class: 'notices', role: 'status' });
  readonly #dismissed = new Set<string>();

  show(notices: Notice[]): void {
    const rows = notices
      .filter(({ key }) => !this.#dismissed.has(key))
      .slice(0, 50)
      .map(({ key, text, action }) => {
        const dismiss = iconButton('close', 'Dismiss', () => (this.#dismissed.add(key), this.show(notices)));
        return h('div', { class: 'notice' }, h('p', {}, clip(text, 1000)), action, dismiss);
      });
    fill(this.element, ...rows);
  }
}

// Takes in files by drop, paste and file chooser.

import type { NamedContent } from 'tracefold';
import { named, transferredFiles } from '../model/files.ts';
import { h, isTextInput } from '../widgets/dom.ts';

/** `open` also takes symbols for the profile that is open. */
export type Purpose = 'open' | 'compare' | 'symbols';

export class Intake {
  readonly element: HTMLElement;
  readonly #take: (purpose: Purpose, files: Promise<NamedContent[]>) => void;
  readonly #inputs: HTMLInputElement[];
  readonly #compareZone = h('div', { 'data-purpose': 'compare' }, 'Compare with the open profile');
  readonly #openZone = h('div', { 'data-purpose': 'open' });
  readonly #zones = h('div', { class: 'zones', hidden: true }, this.#openZone, this.#compareZone);
  #purpose: Purpose = 'open';

  constructor(root: HTMLElement, hasProfile: () => boolean, take: (purpose: Purpose, files: Promise<NamedContent[]>) => void) {
    this.#take = take;
    this.#inputs = [false, true].map((folder) => {
      const input = h('input', { type: 'file', multiple: true, webkitdirectory: folder, hidden: true, 'aria-label': folder ? 'Folder' : 'Files' });
      input.addEventListener('change', () => {
        take(this.#purpose, Promise.resolve([...(input.files ?? [])].map(named)));
        input.value = '';
        this.#purpose = 'open';
      });
      return input;
    });
    this.element = h('div', {}, ...this.#inputs, this.#zones);

    const carriesFiles = (event: DragEvent): boolean => event.dataTransfer?.types.includes('Files') ?? false;
    root.addEventListener('dragover', (event) => {
      if (!carriesFiles(event)) return;
      event.preventDefault();
      this.#zones.hidden = false;
      this.#compareZone.hidden = !hasProfile();
      this.#openZone.textContent = hasProfile() ? 'Open a profile, or add symbols' : 'Drop to open';
      for (const zone of this.#zones.children) zone.classList.toggle('over', zone === event.target);
    });
    this.#zones.addEventListener('dragleave', ({ relatedTarget }) => (this.#zones.hidden = !this.#zones.contains(relatedTarget as Node | null)));
    // A drag that is given up may send no event of its own.
    this.#zones.addEventListener('pointermove', () => (this.#zones.hidden = true));
    root.addEventListener('drop', (event) => {
      this.#zones.hidden = true;
      if (!event.dataTransfer || !carriesFiles(event)) return;
      event.preventDefault();
      take(event.composedPath()[0] === this.#compareZone ? 'compare' : 'open', transferredFiles(event.dataTransfer));
    });
    root.addEventListener('paste', (event) => this.paste(event));
  }

  choose(purpose: Purpose, folder = false): void {
    this.#purpose = purpose;
    this.#inputs[Number(folder)]?.click();
  }

  paste(event: ClipboardEvent): void {
    if (event.defaultPrevented || !event.clipboardData || isTextInput(event.composedPath()[0])) return;
    event.preventDefault();
    this.#take('open', transferredFiles(event.clipboardData));
  }
}

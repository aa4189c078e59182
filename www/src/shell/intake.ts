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
  readonly #compareZone = h('div', {}, 'Compare with the open profile');
  readonly #openZone = h('div');
  readonly #zones = h('div', { class: 'zones', hidden: true }, this.#openZone, this.#compareZone);
  #purpose: Purpose = 'open';

  constructor(root: HTMLElement, hasProfile: () => boolean, take: (purpose: Purpose, files: Promise<NamedContent[]>) => void) {
    this.#take = take;
    this.#inputs = [false, true].map((folder) => {
      const input = h('input', {
        type: 'file',
        multiple: true,
        webkitdirectory: folder,
        hidden: true,
        'aria-label': folder ? 'Folder' : 'Files',
      });
      input.addEventListener('change', () => {
        take(this.#purpose, Promise.resolve([...(input.files ?? [])].map(named)));
        input.value = '';
        this.#purpose = 'open';
      });
      return input;
    });
    this.element = h('div', {}, ...this.#inputs, this.#zones);

    const carriesFiles = (event: DragEvent): boolean => event.dataTransfer?.types.includes('Files') ?? false;
    // The zones take no events: a browser refuses a drop on an element that has only just appeared.
    const compares = ({ clientX }: DragEvent): boolean =>
      hasProfile() && !this.#zones.hidden && clientX >= this.#compareZone.getBoundingClientRect().left;
    const hover = (event: DragEvent): void => {
      if (!carriesFiles(event)) return;
      event.preventDefault();
      this.#zones.hidden = false;
      this.#compareZone.hidden = !hasProfile();
      this.#openZone.textContent = hasProfile() ? 'Open a profile, or add symbols' : 'Drop to open';
      this.#openZone.classList.toggle('over', !this.#compareZone.classList.toggle('over', compares(event)));
    };
    root.addEventListener('dragenter', hover);
    root.addEventListener('dragover', hover);
    // A drag that is given up may send no event of its own.
    for (const type of ['dragleave', 'pointermove']) root.addEventListener(type, () => (this.#zones.hidden = true));
    root.addEventListener('drop', (event) => {
      const purpose = compares(event) ? 'compare' : 'open';
      this.#zones.hidden = true;
      if (!event.dataTransfer || !carriesFiles(event)) return;
      event.preventDefault();
      take(purpose, transferredFiles(event.dataTransfer));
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

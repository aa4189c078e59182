// The <tracefold-viewer> element. The site and the iframe are this element and a little glue.

import { configure as configurePackage, type Configuration, type NamedContent, type Profile } from 'tracefold';
import { named } from './model/files.ts';
import { checked, type Scene, type Source, type ViewState } from './model/state.ts';
import { App } from './shell/app.ts';
import css from './styles/viewer.css';

export type { Scene, Source, ViewState };

type Bytes = Blob | ArrayBuffer | ArrayBufferView;
type ViewerFile = Bytes | Response | { name: string; data: Bytes };
export type ViewerFiles = ViewerFile | ViewerFile[] | FileList;

export interface ViewerOptions {
  /** One profile among those in an archive. The default is all, as one. */
  member?: string;
  weight?: string;
  state?: Partial<ViewState>;
}

const sheet = new CSSStyleSheet();
sheet.replaceSync(css);
let configured = false;

/** Says where the worker and the wasm are, if not beside this script. Call it before a viewer is in the document. */
export function configure(configuration?: Configuration): void {
  configured = true;
  configurePackage(configuration);
}

/** The viewer may read a file again, so a response is stored first. */
function toFiles(input: ViewerFiles): Promise<NamedContent[]> {
  const items = Array.isArray(input) || input instanceof FileList ? [...input] : [input];
  return Promise.all(
    items.map(async (item, index): Promise<NamedContent> => {
      const name = items.length > 1 ? `profile ${index + 1}` : 'profile';
      if (item instanceof File) return named(item);
      if (!(item instanceof Response)) return typeof item === 'object' && 'data' in item ? item : { name, data: item };
      if (!item.ok) throw new Error(`cannot fetch ${item.url}: the server answered ${item.status}`);
      return {
        name:
          item.url
            .replace(/[?#].*/, '')
            .split('/')
            .at(-1) || name,
        data: await item.blob(),
      };
    }),
  );
}

export class TracefoldViewer extends HTMLElement {
  static readonly observedAttributes = ['src', 'theme'];
  readonly #app = new App(this);
  #connection?: AbortController;
  /** What showed when the element left the document. */
  #parked?: Scene;

  constructor() {
    super();
    const root = this.attachShadow({ mode: 'open' });
    root.adoptedStyleSheets = [sheet];
    root.append(this.#app.element);
  }

  /** The open profile, for the package's API. The viewer closes it. */
  get profile(): Profile | undefined {
    return this.#app.session?.main.profile;
  }

  get state(): ViewState {
    return structuredClone(this.#app.scene.state);
  }

  get scene(): Scene {
    return this.#app.scene;
  }

  /** Changes the named parts of the state. */
  setState(patch: Partial<ViewState>): void {
    this.#app.update(checked(patch));
  }

  open(files: ViewerFiles, { member = '', weight, state }: ViewerOptions = {}): Promise<void> {
    return this.#reporting(async () => this.#app.open({ files: await toFiles(files), member, weight }, checked(state)));
  }

  /** Compares the open profile, as the earlier one, with these files. */
  compare(files: ViewerFiles, { member = '' }: Pick<ViewerOptions, 'member'> = {}): Promise<void> {
    return this.#reporting(async () => this.#app.compare({ files: await toFiles(files), member }));
  }

  symbolize(files: ViewerFiles): Promise<void> {
    return this.#reporting(async () => this.#app.symbolize(await toFiles(files)));
  }

  /** Returns to a scene. Its `statechange` event has `replace` set, since that is no new step in a history. */
  show(scene: Scene): Promise<void> {
    return this.#reporting(() => this.#app.show(scene, true));
  }

  close(): Promise<void> {
    return this.#app.close();
  }

  override focus(): void {
    this.#app.focus();
  }

  /** For a page that the viewer fills: takes the keys and pastes that come while nothing has the focus. */
  listenTo(target: Document): void {
    target.addEventListener('keydown', (event) => event.target === target.body && (this.focus(), this.#app.onKey(event)));
    target.addEventListener('paste', (event) => this.#app.intake.paste(event));
  }

  connectedCallback(): void {
    // This starts to load the wasm while the user still looks for a file.
    if (!configured) configure();
    this.#connection = new AbortController();
    this.#app.watchTheme(this.#connection.signal);
    if (this.#parked?.source) this.#app.attempt(this.#app.show(this.#parked, true));
    this.#parked = undefined;
  }

  /** Frees the workers, unless the element is only being moved. */
  disconnectedCallback(): void {
    this.#connection?.abort();
    queueMicrotask(() => {
      if (this.isConnected) return;
      this.#parked = this.scene;
      this.#app.attempt(this.close());
    });
  }

  attributeChangedCallback(name: string, before: string | null, value: string | null): void {
    if (value === before) return;
    if (name === 'theme') this.#app.repaint();
    else this.#app.attempt(value ? this.#app.open({ urls: [value] }) : this.close());
  }

  async #reporting(work: () => Promise<void>): Promise<void> {
    try {
      await this.#app.track(work());
    } catch (error) {
      this.#app.report(error);
      throw error;
    }
  }
}

declare global {
  interface HTMLElementTagNameMap {
    'tracefold-viewer': TracefoldViewer;
  }
}

if (!customElements.get('tracefold-viewer')) customElements.define('tracefold-viewer', TracefoldViewer);

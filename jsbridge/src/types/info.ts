// Mirrors Info in core/service.

import type { MarkerProblem } from './markers.ts';
import type { ModuleStatus } from './symbols.ts';
import type { Summary } from './views.ts';

export interface InfoOptions {
  /** Fill in `schemaProblems`, which takes a look at the payloads of all markers. */
  checkSchemas?: boolean;
}

export interface Info extends Summary {
  /** The name of the format that was read. */
  format: string;
  product: string;
  /** The kinds of weight that the input offers, if several. The one in use comes first. */
  weights: string[];
  /** The same as the profile's. */
  notices: string[];
  modules: ModuleStatus[];
  schemaProblems: MarkerProblem[];
}

// Mirrors Info in core/service.

import type { ModuleStatus } from './symbols.ts';

export interface Info {
  /** The name of the format that was read. */
  format: string;
  product: string;
  /** In ms. */
  duration: number;
  /** The kinds of weight that the input offers, if several. The one in use comes first. */
  weights: string[];
  /** What was missing from the input or left unread, in words. */
  notices: string[];
  modules: ModuleStatus[];
}

// The package in browsers and their workers.

import { browser } from './browser.ts';
import { Api } from './client/api.ts';

export * from './common.ts';
export const { open, list, configure } = new Api(browser);

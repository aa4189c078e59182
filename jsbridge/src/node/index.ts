// The package in Node.

import { Api } from '../client/api.ts';
import { node } from './platform.ts';

export * from '../common.ts';
export const { open, list, configure } = new Api(node);

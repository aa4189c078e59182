// The exports that are the same in browsers and in Node.

export { compare, exportComparison } from './client/api.ts';
export { type ErrorCode, TracefoldError } from './error.ts';
export type * from './types/api.ts';
export type * from './types/columns.ts';
export type * from './types/depthTrace.ts';
export type * from './types/info.ts';
export type * from './types/markers.ts';
export type * from './types/symbols.ts';
export type * from './types/views.ts';

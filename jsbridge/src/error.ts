export type ErrorCode =
  | 'empty'
  | 'unknown-format'
  | 'truncated'
  | 'malformed'
  | 'unsupported'
  | 'limit'
  | 'mismatch'
  | 'not-found'
  | 'usage'
  | 'io'
  | 'internal'
  | 'out-of-memory'
  | 'cancelled'
  | 'closed';

/** An error as it crosses between threads, and from Go. */
export interface Failure {
  code: ErrorCode;
  message: string;
  file?: string;
  offset?: number;
}

/** Every rejection of the API. The message has the cause, and the place where that is known. */
export class TracefoldError extends Error implements Failure {
  override readonly name = 'TracefoldError';
  readonly code: ErrorCode;
  readonly file?: string;
  /** Counts the bytes of the file after any decompression. */
  readonly offset?: number;

  constructor({ code, message, file, offset }: Failure) {
    super(message);
    this.code = code;
    this.file = file;
    this.offset = offset;
  }
}

export function fail(code: ErrorCode, message: string): TracefoldError {
  return new TracefoldError({ code, message });
}

/** Returns an error of ours as it is, and gives any other the code and a context. */
export function asError(error: unknown, otherwise: ErrorCode, context = ''): TracefoldError {
  if (error instanceof TracefoldError) return error;
  return fail(otherwise, (context && `${context}: `) + (error instanceof Error ? error.message : String(error)));
}

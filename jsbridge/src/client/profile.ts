import { asError, fail } from '../error.ts';
import type { ExportFormat, ExportOptions, Files, Profile, SymbolizeOptions } from '../types/api.ts';
import type { Columns } from '../types/columns.ts';
import type { Info, InfoOptions } from '../types/info.ts';
import type { ModuleStatus, ResolvedSymbol, SymbolAnswer, SymbolRequest, SymbolResolver } from '../types/symbols.ts';
import type { CompareRequest, Comparison, Selection, Summary, View, ViewRequest } from '../types/views.ts';
import { assembleColumns, type ColumnsMessage } from './columns.ts';
import type { Connection } from './connection.ts';
import { toMessage } from './requests.ts';

/** The chunks that Go may write before the caller has read them. */
const CHUNKS_AHEAD = 2;

export type Noticed = Pick<Profile, 'notices'>;

export class OpenProfile implements Profile {
  readonly #connection: Connection;
  notices: string[];

  constructor(connection: Connection, { notices }: Noticed) {
    this.#connection = connection;
    this.notices = notices;
  }

  async info(options?: InfoOptions): Promise<Info> {
    const [{ summary, ...rest }] = await this.#connection.call<Omit<Info, keyof Summary> & { summary: Summary }>('info', options);
    return { ...rest, ...summary };
  }

  async columns(selection?: Selection): Promise<Columns> {
    return assembleColumns(...(await this.#connection.call<ColumnsMessage>('columns', toMessage(selection))));
  }

  async view(request?: ViewRequest): Promise<View> {
    return (await this.#connection.call<View>('view', toMessage(request)))[0];
  }

  export(format: ExportFormat = 'firefox', options?: ExportOptions): Promise<ReadableStream<Uint8Array>> {
    return this.#stream('export', { ...toMessage(options), format });
  }

  exportSymbols(): Promise<ReadableStream<Uint8Array>> {
    return this.#stream('exportSymbols', {});
  }

  async symbolize(symbols?: Files, { resolver, onProgress }: SymbolizeOptions = {}): Promise<ModuleStatus[]> {
    if (symbols !== undefined)
      this.notices = (await this.#connection.callWithFiles<Noticed>('attach', {}, { symbols }, onProgress)).notices;
    if (resolver) await this.#connection.guard(() => this.#resolve(resolver));
    return (await this.#connection.call<{ modules: ModuleStatus[] }>('modules'))[0].modules;
  }

  close(): Promise<void> {
    return this.#connection.end(fail('closed', 'the profile is closed'));
  }

  async #resolve(resolver: SymbolResolver): Promise<void> {
    const [{ requests }] = await this.#connection.call<{ requests: SymbolRequest[] }>('unresolved');
    const answers = await Promise.all(
      requests.map(async (request): Promise<SymbolAnswer[]> => {
        const { lib, name } = request.module;
        const addresses = [...request.addresses];
        try {
          const symbols = await resolver(request);
          return symbols ? [{ lib, addresses, symbols: Array.from(symbols, withoutNulls) }] : [];
        } catch (error) {
          throw asError(error, 'io', `the resolver failed for ${name}`);
        }
      }),
    );
    this.notices = (await this.#connection.call<Noticed>('resolve', { answers: answers.flat() }))[0].notices;
  }

  async #stream(method: string, request: object): Promise<ReadableStream<Uint8Array>> {
    const connection = this.#connection;
    const [output] = await connection.call<object>(method, request);
    const pull = (): Promise<Uint8Array | undefined> => connection.call('pull', output).then(([, [chunk]]) => chunk);
    return new ReadableStream<Uint8Array>(
      {
        async pull(controller): Promise<void> {
          const chunk = await pull();
          if (chunk) controller.enqueue(chunk);
          else controller.close();
        },
        async cancel(): Promise<void> {
          if (!connection.ended) await connection.call('drop', output);
        },
      },
      { highWaterMark: CHUNKS_AHEAD },
    );
  }

  static async compare(before: Profile, after: Profile, request?: CompareRequest): Promise<Comparison> {
    const [self, message] = await OpenProfile.#pair(before, after, request);
    return (await self.#connection.call<Comparison>('compare', message))[0];
  }

  static async exportComparison(
    before: Profile,
    after: Profile,
    format: ExportFormat = 'firefox',
    request?: CompareRequest,
  ): Promise<ReadableStream<Uint8Array>> {
    const [self, message] = await OpenProfile.#pair(before, after, request);
    return self.#stream('exportComparison', { ...message, format });
  }

  /** Each profile has its own engine, so the other side's aggregated stacks are carried over. */
  static async #pair(before: Profile, after: Profile, request?: CompareRequest): Promise<[OpenProfile, object]> {
    if (!(before instanceof OpenProfile && after instanceof OpenProfile))
      throw fail('usage', 'a comparison takes two profiles from `open`');
    const message = toMessage(request);
    const [, [question]] = await before.#connection.call('ask', message);
    const [, [other]] = await after.#connection.call('aggregate', { other: question });
    return [before, { ...message, other }];
  }
}

/** A symbol server's JSON has null for what it does not know, where the core wants nothing. */
function withoutNulls(symbol: ResolvedSymbol | null): ResolvedSymbol | null {
  if (!symbol) return null;
  const frames = symbol.frames.map((frame) => ({ function: frame.function ?? '', file: frame.file ?? '', line: frame.line ?? 0 }));
  return { frames, start: symbol.start ?? null, size: symbol.size ?? 0 };
}

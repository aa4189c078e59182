import { Channel, type Port } from '../channel.ts';
import type { ClientCalls, EngineCalls, LocalFiles } from '../protocol.ts';
import { Engine } from './engine.ts';

/** Runs an engine for the client at the other end of a port. */
export function serve(port: Port, local?: LocalFiles): void {
  const client: ClientCalls = {
    read: (...args) => channel.call('read', ...args),
    inflate: (...args) => channel.call('inflate', ...args),
    progress: (...args) => channel.call('progress', ...args),
  };
  const channel = new Channel<EngineCalls, ClientCalls>(port, new Engine(client, local));
}

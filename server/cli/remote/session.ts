import type { Client } from '../../client/client';
import type { Send } from '../../client/http';
import type { CommandAnswer } from '../../contract/answers';
import type { Command } from '../../contract/commands';
import type { HistoryView } from '../../contract/history';
import type { RevisionsQuery, RevisionsView } from '../../contract/revisions';
import type { SetView } from '../../contract/set-view';
import type { Clock } from '../../runtime/clock';
import { connect, type Named } from './connect';
import { faultOf, type Fault } from './fault';
import type { Settings } from './settings';
import { openTransport, type Transport } from './transport';

const POLL_EVERY = 1000;

/** How long a fault is borne. Until the backend has answered once, a mistake is likelier than a restart. */
const PATIENCE = { atFirst: 30_000, inAction: 30_000, inWait: 10 * 60_000, anyFaultInWait: 15_000 };

export interface SessionOptions {
  settings: Settings;
  set: Named;
  via?: Named;
  clock: Clock;
  /** The command waits for a rollout, so it also waits for the backend. */
  waits: boolean;
  timeout?: number;
  onFault: (fault: Fault) => void;
}

export class TimedOut extends Error {}

/** One command's dealings with one set. Each request is repeated while its fault may pass, until the time is up. */
export class Session {
  /** The last that was read. */
  seen?: SetView;
  /** The last view of all lanes. */
  whole?: SetView;
  /** While it is set, every request to the backend is about this lane. */
  lane?: string;
  private readonly transport: Transport;
  private readonly stopped = new AbortController();
  private readonly cancelTimeout?: () => void;
  private client?: Client;

  constructor(private readonly options: SessionOptions) {
    this.transport = openTransport(options.settings);
    if (options.timeout) this.cancelTimeout = options.clock.after(options.timeout, () => this.close());
  }

  async view(): Promise<SetView> {
    const before = this.seen;
    const view = (this.seen = await this.persist((client) => client.view(this.stopped.signal)));
    if (view.lanes) this.whole = view;
    // A lane's view does not say whether a pause is its own or that of all lanes, and the hint depends on that.
    const isNewPause = view !== before && before?.lane !== undefined && view.resolution?.action === 'resume';
    if (isNewPause) await this.overview();
    return view;
  }

  /** The view of all lanes, whichever the session is in. */
  async overview(): Promise<SetView> {
    const { lane } = this;
    this.lane = undefined;
    try {
      const call = { path: [], expects: 'waves' as const };
      return (this.whole = await this.persist((client) => client.call<SetView>(call, this.stopped.signal)));
    } finally {
      this.lane = lane;
    }
  }

  /** One try at a newer `seen`. */
  async glance(): Promise<void> {
    this.seen = (await this.client?.view(this.stopped.signal).catch(() => undefined)) ?? this.seen;
  }

  history(): Promise<HistoryView> {
    return this.persist((client) => client.history(this.stopped.signal));
  }

  revisions(body: RevisionsQuery): Promise<RevisionsView> {
    return this.persist((client) =>
      client.call<RevisionsView>({ path: ['revisions'], expects: 'streams', body }, this.stopped.signal),
    );
  }

  /** Aborted once the time is up, or the command has ended. */
  get signal(): AbortSignal {
    return this.stopped.signal;
  }

  /** The command must be one that is safe to repeat: it names its rollout, has a key, or only sets a state. */
  act(command: Command): Promise<CommandAnswer> {
    return this.persist((client) => client.act(command));
  }

  async rest(): Promise<void> {
    const { signal } = this.stopped;
    if (!signal.aborted) {
      await new Promise<void>((resolve) => {
        const wake = (): void => {
          cancel();
          signal.removeEventListener('abort', wake);
          resolve();
        };
        const cancel = this.options.clock.after(POLL_EVERY, wake);
        signal.addEventListener('abort', wake);
      });
    }
    if (this.stopped.signal.aborted) throw new TimedOut();
  }

  close(): void {
    this.cancelTimeout?.();
    this.stopped.abort();
    this.transport.close();
  }

  /** One try, for the routes of Argo CD's own API. */
  readonly send: Send = (path, ...rest) => {
    const { lane } = this;
    const isInLane = lane !== undefined && path.startsWith('extensions/');
    return this.transport.send(isInLane ? `${path}?lane=${encodeURIComponent(lane)}` : path, ...rest);
  };

  private async persist<Value>(ask: (client: Client) => Promise<Value>): Promise<Value> {
    const { settings, set, via, clock, onFault } = this.options;
    const since = clock.now();
    for (;;) {
      try {
        this.client ??= await connect(this.send, settings, set, via);
        return await ask(this.client);
      } catch (error) {
        if (this.stopped.signal.aborted) throw new TimedOut();
        const fault = faultOf(error);
        if (clock.now() - since >= this.patienceWith(fault)) throw fault;
        onFault(fault);
        await this.rest();
      }
    }
  }

  private patienceWith({ passing, code }: Fault): number {
    const { waits } = this.options;
    if (!this.seen) return waits && passing && this.client ? PATIENCE.atFirst : 0;
    if (passing) return waits ? PATIENCE.inWait : PATIENCE.inAction;
    // While argocd-server restarts, its ingress may answer 404, and its caches may lack the Application.
    const mayBeRestart = ['proxy-off', 'not-configured', 'application-refused'].includes(code);
    return waits && mayBeRestart ? PATIENCE.anyFaultInWait : 0;
  }
}

import { readOperationId } from '../../../server/argocd/application/operation-id';
import { REFRESH, type Application } from '../../../server/argocd/objects';
import type { Clock } from '../../../server/runtime/clock';
import type { Logger } from '../../../server/runtime/logger';
import type { Fact } from '../checker/facts';

/** How many of the last lines a failure shows. */
const SHOWN = Number(process.env.WAVES_TRACE ?? 60);

const BUG = /is not (iterable|a function|defined)|Cannot (read|set|destructure) propert|Invalid time value/;

/** What happened in a world, kept to explain a failure. Lines are put into words only when they are shown. */
export class Trace {
  /** What the simulated Argo CD logged as its own errors, and the backend's bugs, which its retries would hide. */
  readonly errors: string[] = [];
  private readonly start: number;
  private entries: { at: number; line: () => string | undefined }[] = [];

  constructor(private readonly clock: Clock) {
    this.start = clock.now();
  }

  note(line: string | (() => string | undefined)) {
    this.entries.push({ at: this.clock.now(), line: typeof line === 'string' ? () => line : line });
    if (this.entries.length > 8 * SHOWN) this.entries = this.entries.slice(-4 * SHOWN);
  }

  fact(fact: Fact) {
    this.note(() => describe(fact));
  }

  logger(who: 'backend' | 'Argo CD'): Logger {
    const at = (level: string) => (fields: object, message: string) => {
      const line = () => `${who} ${level}: ${message} ${JSON.stringify(fields)}`;
      if (level === 'error' && (who === 'Argo CD' || BUG.test(message))) this.errors.push(line());
      this.note(line);
    };
    return { debug: at('debug'), info: () => undefined, warn: at('warn'), error: at('error') };
  }

  toString() {
    const lines = this.entries.flatMap(({ at, line }) =>
      line() ? `${((at - this.start) / 1000).toFixed(3)} ${line()}` : [],
    );
    return lines
      .slice(-SHOWN)
      .join('\n')
      .replace(/\b([0-9a-f]{6})[0-9a-f]{34}\b/g, '$1');
  }
}

function describe(fact: Fact): string | undefined {
  switch (fact.type) {
    case 'application': {
      const [before, after] = [fact.previous, fact.next].map(summaryOf);
      return before === after ? undefined : `${fact.name}: ${after}`;
    }
    case 'live': {
      const resources = fact.state.resources.map(
        ({ name, fields }) =>
          Object.values(fields)
            .filter((field) => field && typeof field === 'string')
            .join('/') || name,
      );
      return `${fact.name} really runs [${resources}] ${fact.state.health ?? ''}`;
    }
    case 'hook':
      return `${fact.name}: its ${fact.hookType} hook ${fact.passed ? 'passes' : 'fails'}`;
    case 'job':
      return `${fact.name}: its Job ${fact.passed ? 'passes' : 'fails'}`;
    case 'head':
      return `${fact.repoURL} ${fact.ref} is at ${fact.commit}`;
    case 'fleet':
      return `the set ${fact.set} is ${JSON.stringify(fact.fleet)?.slice(0, 500) ?? 'deleted'}`;
    case 'paused':
      return `${fact.scope} is ${fact.paused ? 'paused' : 'resumed'}`;
    case 'asked':
    case 'acknowledged':
      return `${fact.type} of ${fact.set}: ${JSON.stringify(fact.command)}`;
    case 'cluster':
      return `the cluster ${fact.name} has the labels ${JSON.stringify(fact.labels)}`;
    case 'called':
      return `${fact.call.endpoint} gets ${fact.call.notification?.text ?? `a ${fact.call.kind} request`}`;
    case 'answered':
      return fact.call.outcome && `${fact.call.endpoint} answers: ${fact.call.outcome}`;
    case 'windows':
      return `the windows are ${JSON.stringify(fact.windows)}`;
    case 'rollout': {
      const { phase, reason, message, pins = [], claims = [] } = fact.object.status;
      const claimed = claims.length > 0 ? ` claims ${claims.map(({ member }) => member)}` : '';
      return `${fact.object.metadata.name} [${pins.map(({ revision }) => revision)}] ${phase}${claimed} ${reason}: ${message}`;
    }
    default:
      return undefined;
  }
}

function summaryOf(application?: Application): string {
  if (!application) return 'gone';
  const { metadata, spec, operation, status } = application;
  const request = operation ?? status?.operationState?.operation;
  const at = (revised?: { revision?: string; revisions?: string[] }) =>
    `@${revised?.revisions ?? revised?.revision ?? ''}`;
  const hydration = status?.sourceHydrator?.currentOperation;
  const purpose = request && (readOperationId(request)?.purpose ?? 'foreign sync');
  const { helm } = spec.sources?.[0] ?? spec.source ?? {};
  return [
    `${status?.sync?.status}${at(status?.sync)} ${status?.health?.status}`,
    helm?.parameters && `parameter ${helm.parameters[0].value}`,
    request && `${purpose}${at(request.sync)} ${status?.operationState?.phase ?? 'requested'}`,
    metadata.annotations?.[REFRESH] && `refresh ${metadata.annotations[REFRESH]}`,
    hydration && `${hydration.phase} from ${hydration.drySHA}`,
    metadata.deletionTimestamp && 'deleting',
  ]
    .filter(Boolean)
    .join(', ');
}

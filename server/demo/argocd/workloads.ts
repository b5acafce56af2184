import type { Clock } from '../../runtime/clock';
import { differs, findResource, type Resource } from '../render';

export type WorkloadHealth = 'Healthy' | 'Progressing' | 'Degraded';

export type HookType = 'PreSync' | 'PostSync';

/** One Application's resources in its destination cluster. */
export interface LiveState {
  resources: readonly Resource[];
  /** The Deployment's, if there is one. */
  health?: WorkloadHealth;
  /** That of the Job that is no hook, while it is there. */
  jobHealth?: WorkloadHealth;
}

export const NOTHING_LIVE: LiveState = { resources: [] };

interface Workload {
  real: LiveState;
  /** What Argo CD's live-state cache holds, and the changes still on their way to it. */
  cached: LiveState;
  inTransit: LiveState[];
  hold?: 'next change' | 'now';
  hookHasFailed: boolean;
  /** The hooks whose Jobs are in the cluster. */
  hooks?: Set<HookType>;
  cancelJob?: () => void;
  syncOptions?: readonly string[];
  cancelRollout?: () => void;
}

interface Options {
  clock: Clock;
  delay(step: 'workload' | 'hook' | 'cacheLag'): number;
  onChange(name: string, state: LiveState): void;
  onCached(name: string): void;
  onJobEnd(name: string, job: string, passed: boolean): void;
}

export function deploymentOf({ resources }: LiveState): Resource | undefined {
  return resources.find(({ kind }) => kind === 'Deployment');
}

/** The Application's. A missing resource counts only if all are missing. */
export function healthOf({ health, jobHealth }: LiveState): WorkloadHealth {
  return (['Degraded', 'Progressing'] as const).find((bad) => bad === health || bad === jobHealth) ?? 'Healthy';
}

function jobOf(resources: readonly Resource[]): Resource | undefined {
  return resources.find(({ kind }) => kind === 'Job');
}

/** The destination clusters: what runs for each Application name, and Argo CD's lagging view of it. */
export class Workloads {
  /** Nothing can be applied to these until a sync creates them. */
  readonly missingNamespaces = new Set<string>();
  /** The Applications whose cluster does not answer. Comparisons go on from the cache, and only operations fail. */
  readonly unreachable = new Set<string>();
  private readonly workloads = new Map<string, Workload>();

  constructor(private readonly options: Options) {}

  real(name: string): LiveState {
    return this.of(name).real;
  }

  cached(name: string): LiveState {
    return this.of(name).cached;
  }

  /** Applies and removes resources. Returns whether that changed anything. */
  change(name: string, applied: readonly Resource[], removed: readonly Resource[] = []): boolean {
    const workload = this.of(name);
    const before = workload.real.resources;
    const changed = applied.filter((resource) =>
      resource.fields.flaw ? !findResource(before, resource) : differs(resource, before),
    );
    const kept = before.filter((resource) => !findResource([...changed, ...removed], resource));
    if (changed.length === 0 && kept.length === before.length) return false;

    const resources = [...kept, ...changed];
    const deployment = deploymentOf({ resources });
    const job = jobOf(resources);
    if (!job) workload.cancelJob?.();
    else if (!jobOf(before)) this.runJob(name, job);
    const jobHealth = job && (workload.real.jobHealth ?? 'Progressing');
    if (deployment === deploymentOf(workload.real)) {
      this.become(name, { ...workload.real, resources, jobHealth });
      return true;
    }
    workload.cancelRollout?.();
    workload.hookHasFailed = false;
    this.become(name, { resources, health: deployment && 'Progressing', jobHealth });
    if (workload.hold) workload.hold = 'now';
    else this.rollOut(name);
    return true;
  }

  noteOptions(name: string, syncOptions: readonly string[]): void {
    this.of(name).syncOptions = syncOptions;
  }

  /** The sync options with which the resources were last applied. */
  syncOptions(name: string): readonly string[] {
    return this.of(name).syncOptions ?? [];
  }

  /** Edits the live Deployment's image tag. */
  drift(name: string, version: string): void {
    const deployment = deploymentOf(this.real(name));
    if (deployment) this.change(name, [{ ...deployment, fields: { ...deployment.fields, version } }]);
  }

  /** Keeps the Deployment Progressing, from its next change until `release`. */
  hold(name: string): void {
    this.of(name).hold ??= 'next change';
  }

  release(name: string): void {
    const workload = this.of(name);
    if (workload.hold === 'now') this.rollOut(name);
    workload.hold = undefined;
  }

  /** Forces the Deployment's health until it is next changed. */
  setHealth(name: string, health: WorkloadHealth): void {
    const { real, cancelRollout } = this.of(name);
    cancelRollout?.();
    if (real.health && real.health !== health) this.become(name, { ...real, health });
  }

  hooks(name: string): HookType[] {
    return [...(this.of(name).hooks ?? [])];
  }

  createHook(name: string, hookType: HookType): void {
    (this.of(name).hooks ??= new Set()).add(hookType);
  }

  /** A hook that `failsOnce` does so once for each change of the Deployment. */
  runHook(name: string, hook: 'passes' | 'fails' | 'failsOnce'): boolean {
    const workload = this.of(name);
    const passes = hook === 'passes' || (hook === 'failsOnce' && workload.hookHasFailed);
    workload.hookHasFailed ||= !passes;
    return passes;
  }

  private runJob(name: string, job: Resource): void {
    const { clock } = this.options;
    const { outcome, ttl = 0 } = job.fields.job ?? {};
    const workload = this.of(name);
    workload.cancelJob = clock.after(this.options.delay('hook'), () => {
      this.options.onJobEnd(name, job.name, outcome === 'passes');
      this.become(name, { ...workload.real, jobHealth: outcome === 'passes' ? 'Healthy' : 'Degraded' });
      workload.cancelJob = clock.after(ttl * 1000, () => this.change(name, [], [job]));
    });
  }

  private rollOut(name: string): void {
    const workload = this.of(name);
    const fate = deploymentOf(workload.real)?.fields.fate;
    if (fate === 'hangs') return;
    workload.cancelRollout = this.options.clock.after(this.options.delay('workload'), () =>
      this.setHealth(name, fate === 'degrades' ? 'Degraded' : 'Healthy'),
    );
  }

  private become(name: string, state: LiveState): void {
    const workload = this.of(name);
    workload.real = state;
    this.options.onChange(name, state);
    if (this.unreachable.has(name)) return;
    workload.inTransit.push(state);
    this.options.clock.after(this.options.delay('cacheLag'), () => {
      // Taking the oldest keeps the order, whatever the jitter.
      workload.cached = workload.inTransit.shift() ?? workload.cached;
      this.options.onCached(name);
    });
  }

  private of(name: string): Workload {
    let workload = this.workloads.get(name);
    if (!workload) {
      workload = { real: NOTHING_LIVE, cached: NOTHING_LIVE, inTransit: [], hookHasFailed: false };
      this.workloads.set(name, workload);
    }
    return workload;
  }
}

import { areSame } from '../../common/lists';
import type { Diagnostic } from '../../config/config';
import { subjectOf, type ActionResult } from '../../engine/model/actions';
import type { Rollout } from '../../engine/model/rollout';
import type { AutoSyncChange } from '../../plan/auto-sync';
import { setDiagnostics } from '../../plan/set-diagnostics';
import { messageOf, type Logger } from '../../runtime/logger';
import type { WholeScope } from './scope-state';

const LEVELS = { error: 'error', warning: 'warn', info: 'info' } as const;
const AUTO_SYNC_CHANGES = {
  hold: 'Took over auto-sync',
  restore: 'Gave auto-sync back',
  unmark: 'Removed the mark on auto-sync, which is not held',
};

/** Logs what happens to one scope, each thing once. */
export class ScopeLog {
  private told = new Set<string>();
  private sources: unknown[] = [];

  constructor(
    private readonly log: Logger,
    private readonly scope: { namespace: string; scope: string; lane?: string },
  ) {}

  diagnostics(snapshot: WholeScope): void {
    const { parsed, plan, sets } = snapshot;
    const sources = [parsed, plan, JSON.stringify(sets.map(({ autoSync, invalid }) => [autoSync, invalid]))];
    if (areSame(sources, this.sources)) return;
    this.sources = sources;
    // The ApplicationSet controller needs a moment to pass a takeover on. If it does not, the rollout's reason says so.
    const ofSets = setDiagnostics(snapshot).filter(({ code }) => code !== 'auto-sync');
    const all: Diagnostic[] = [...parsed.diagnostics, ...ofSets, ...(plan?.diagnostics ?? [])];
    for (const { severity, code, message } of all) {
      if (!this.told.has(message)) this.log[LEVELS[severity]]({ ...this.scope, code }, message);
    }
    this.told = new Set(all.map(({ message }) => message));
  }

  rollout(before: Rollout | undefined, after: Rollout): void {
    const { name, phase, wave } = after;
    const isNew = before?.name !== name;
    const { code, message } = isNew ? after.trigger : after.reason;
    const fields = { ...this.scope, rollout: name, phase, wavesPassed: wave, code };
    if (isNew || before.phase !== phase || before.wave !== wave)
      this.log[phase === 'Failed' ? 'warn' : 'info'](fields, message);
    else if (before.reason.message !== message) this.log.debug(fields, message);
  }

  results(results: readonly ActionResult[]): void {
    for (const outcome of results) {
      const { action, result } = outcome;
      const fields = { ...this.scope, action: action.type, object: subjectOf(action).name, result };
      if (outcome.result === 'failed') this.log.warn(fields, outcome.cause);
      else if (result === 'outdated') this.log.debug(fields, 'Not written: decided on an outdated version');
      else if (action.type === 'operate') this.log.info({ ...fields, revisions: action.pins }, action.description);
      else if (action.type === 'terminate') this.log.info(fields, 'Ended an earlier operation of ours');
    }
  }

  autoSync({ set, action }: AutoSyncChange): void {
    this.log.info({ ...this.scope, set: set.name }, AUTO_SYNC_CHANGES[action]);
  }

  error(error: unknown): void {
    this.log.error(this.scope, messageOf(error));
  }
}

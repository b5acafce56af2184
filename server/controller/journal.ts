import type { Diagnostic } from '../config/config';
import { subjectOf, type Receipt } from '../rollout/actions';
import type { Rollout } from '../rollout/record';
import type { Situation } from '../rollout/situation';
import { messageOf, type Logger } from '../runtime/logger';

const LEVELS = { error: 'error', warning: 'warn', info: 'info' } as const;

/** Logs what happens to one scope, each thing once. */
export class Journal {
  private told = new Set<string>();
  private sources: unknown[] = [];

  constructor(
    private readonly log: Logger,
    private readonly scope: { namespace: string; scope: string },
  ) {}

  diagnostics({ parsed, plan }: Situation): void {
    if (this.sources[0] === parsed && this.sources[1] === plan) return;
    this.sources = [parsed, plan];
    const all: Diagnostic[] = [...parsed.diagnostics, ...(plan?.diagnostics ?? [])];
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

  receipts(receipts: readonly Receipt[]): void {
    for (const receipt of receipts) {
      const { action, result } = receipt;
      const fields = { ...this.scope, action: action.type, object: subjectOf(action).name, result };
      if (receipt.result === 'failed') this.log.warn(fields, receipt.cause);
      else if (result === 'outdated') this.log.debug(fields, 'Not written: decided on an outdated version');
      else if (action.type === 'operate') this.log.info({ ...fields, revisions: action.pins }, action.description);
      else if (action.type === 'terminate') this.log.info(fields, 'Ended an earlier operation of ours');
    }
  }

  error(error: unknown): void {
    this.log.error(this.scope, messageOf(error));
  }
}

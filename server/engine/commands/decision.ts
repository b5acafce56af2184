import type { Command, CommandResult } from '../../contract/commands';
import type { Action } from '../model/actions';
import type { ScopeChange } from '../model/pause';
import type { AuditEntry, Rollout } from '../model/rollout';
import { CommandRefused } from './refusal';

/** With a rollout's other parts, or a scope's holds, an object stays well under 256 KiB. */
const MOST_AUDIT_BYTES = 20 * 1024;

/** What a command writes: first the scope, then the rollout. Each write is guarded by the version decided on. */
export interface Decision {
  result: CommandResult;
  scope?: ScopeChange;
  rollout?: Rollout;
  /** Stored in the same write as `rollout`. */
  others?: Rollout[];
  /** Carried out once that is stored, as far as they can be. */
  actions?: Action[];
  /** Pins that were taken before the command may be older than what it means. */
  pinAfresh?: boolean;
}

export function unchanged(rollout: string | undefined): Decision {
  return { result: { changed: false, rollout } };
}

/** Writes to the scope, with the audit entry in its log. */
export function changing(scope: ScopeChange, entry: AuditEntry): Decision {
  return { result: { changed: true, rollout: entry.rollout }, scope: { ...scope, entry } };
}

/** Stores a rollout with the audit entry in its log. */
export function amended(rollout: Rollout, entry: AuditEntry, resulting = rollout.name): Decision {
  return {
    result: { changed: true, rollout: resulting },
    rollout: { ...rollout, audit: logged(rollout.audit, entry) },
  };
}

/** The log with one more audit entry. The oldest make room, but for the one that says that a pin is not the head. */
export function logged(audit: readonly AuditEntry[], entry: AuditEntry): AuditEntry[] {
  const all = [...audit, entry];
  while (all.length > 1 && new TextEncoder().encode(JSON.stringify(all)).length > MOST_AUDIT_BYTES) {
    const oldest = all.findIndex(({ start }) => !start?.override);
    all.splice(Math.max(oldest, 0), 1);
  }
  return all;
}

export function refuseIf(objection: string | undefined): void {
  if (objection !== undefined) throw new CommandRefused('not-applicable', objection);
}

export function applicationIn(command: Command): string | undefined {
  return 'application' in command ? command.application : undefined;
}

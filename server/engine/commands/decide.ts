import type { Command } from '../../contract/commands';
import { runningIn } from '../model/records';
import type { AuditEntry, Request, Rollout } from '../model/rollout';
import type { Snapshot } from '../model/snapshot';
import type { Transient } from '../model/transient';
import { rollbackTarget } from '../rollback/request';
import { approve } from './approve';
import { applicationIn, unchanged, type Decision } from './decision';
import { CommandRefused } from './refusal';
import { abort, nextName, reject, retry, rollback, skip } from './rollout-commands';
import { hold, pause, release, resume } from './scope-commands';
import { answerToKey, start, type Starter } from './start';
import { pauseWave, promote, releaseWave, resumeWave } from './wave-commands';

export interface Actor extends Omit<Starter, 'entry'> {
  by: string;
  /** Their subject in Argo CD, where it is not their name. */
  id?: string;
}

/** What a person's command changes. Throws `CommandRefused` if it cannot be carried out. */
export function decide(
  snapshot: Snapshot,
  transient: Transient,
  command: Command,
  { by, id = by, ...starter }: Actor,
): Decision {
  const { latest, now } = snapshot;
  const repeated = answerToKey(command, starter.history) ?? answerToRepeat(snapshot, command, starter);
  if (repeated) return repeated;
  const older = runningIn(snapshot).find((open) => open !== latest && open.name === command.rollout);
  const entry: AuditEntry = {
    action: command.action,
    by,
    at: new Date(now).toISOString(),
    comment: command.comment?.trim() || undefined,
    application: applicationIn(command),
    lane: command.lane,
    revision: command.action === 'promote' ? command.revision : undefined,
    wave: 'wave' in command ? command.wave : undefined,
    accept: 'accept' in command ? command.accept : undefined,
    rollout: (older ?? latest)?.name,
  };
  const target = command.action === 'rollback' ? rollbackTarget(snapshot) : undefined;
  if (target && target.name === command.rollout) return rollback(snapshot, target, entry);
  if (command.rollout !== undefined) named(snapshot, command.rollout);
  if (older && (command.action === 'retry' || (command.action === 'promote' && command.revision === undefined))) {
    const message = `${older.name} is not the latest rollout, so it cannot be repeated. Promote its revision by name instead.`;
    throw new CommandRefused('stale-rollout', message);
  }

  switch (command.action) {
    case 'start':
      return start(snapshot, transient, command, { ...starter, entry });
    case 'pause':
      return command.wave === undefined ? pause(snapshot, entry) : pauseWave(snapshot, command.wave, entry);
    case 'resume':
      return command.wave === undefined ? resume(snapshot, entry) : resumeWave(snapshot, command.wave, entry);
    case 'hold':
      return hold(snapshot, command.application, entry);
    case 'release':
      return command.wave === undefined
        ? release(snapshot, command.application ?? '', entry)
        : releaseWave(snapshot, command.wave, entry);
    case 'promote':
      return promote(snapshot, command, entry, starter.history);
    case 'approve':
      return approve(snapshot, named(snapshot, command.rollout), command.wave, entry, id);
    case 'reject':
      return reject(snapshot, named(snapshot, command.rollout), entry);
    case 'abort':
      return abort(snapshot, named(snapshot, command.rollout), entry);
    case 'retry':
      return retry(snapshot, named(snapshot, command.rollout), entry);
    case 'rollback':
      return rollback(snapshot, named(snapshot, command.rollout), entry);
    case 'skip':
      return skip(snapshot, named(snapshot, command.rollout), command.application, entry);
  }
}

function named(snapshot: Snapshot, name: string): Rollout {
  const { latest, scope } = snapshot;
  const rollout = latest?.name === name ? latest : runningIn(snapshot).find((open) => open.name === name);
  if (rollout) return rollout;
  const present = latest ? `That is now ${latest.name}.` : `${scope} has had none.`;
  throw new CommandRefused('stale-rollout', `${name} is not the latest rollout. ${present} Look again before you act.`);
}

/** A command that opened a rollout makes itself stale. Sent again after a lost reply, it gets the same answer. */
function answerToRepeat(
  snapshot: Snapshot,
  command: Command,
  { history }: Pick<Starter, 'history'>,
): Decision | undefined {
  const { latest, members } = snapshot;
  // An older rollout leaves the lane's records as soon as it has ended.
  const isDeed = ({ action, rollout }: AuditEntry): boolean => action === command.action && rollout === command.rollout;
  if (['abort', 'reject'].includes(command.action) && history?.deeds.some(isDeed) && latest?.name !== command.rollout)
    return unchanged(command.rollout);
  const isRepeatOf = (request: Request | undefined): boolean => {
    if (request?.action !== command.action || command.rollout === undefined || request.after !== command.rollout) {
      return false;
    }
    if (command.action === 'skip') return members.get(request.skip?.at(-1)?.uid ?? '')?.name === command.application;
    if (command.action === 'promote')
      return request.wave === command.wave && request.pin?.revision === command.revision;
    if (command.action !== 'start') return true;
    // A key that is not on record makes it another request.
    if (command.key !== undefined) return false;
    // In auto mode a start at a revision pins nothing, so only its entry in the history has the revision.
    const entry = history?.deeds.find(({ action, rollout }) => action === 'start' && rollout === command.rollout);
    const revision = request.pin?.revision ?? (command.exact ? undefined : entry?.start?.revision);
    return revision === command.revision && Boolean(request.all) === Boolean(command.all);
  };
  if (isRepeatOf(latest?.next)) return unchanged(nextName(snapshot));
  return latest?.name !== command.rollout && isRepeatOf(latest?.request) ? unchanged(latest?.name) : undefined;
}

import { isDeepStrictEqual } from 'node:util';
import type { Member } from '../../argocd/application/member';
import { isSameRevision } from '../../argocd/sources';
import type { Command, Start } from '../../contract/commands';
import type { HistoryView } from '../../contract/history';
import { startWithKey } from '../history/asked';
import { remember } from '../memory/memory';
import { asShown } from '../model/pins';
import { hasEnded, isAway, isFrozen, isIntervention, isRelease } from '../model/rollout';
import type { AuditEntry, FrozenRollout, Request, Rollout } from '../model/rollout';
import { deferralOf, placeable, type Snapshot } from '../model/snapshot';
import type { Transient } from '../model/transient';
import { isFresh } from '../sync/refresh';
import { aimOf } from './aim';
import { amended, refuseIf, unchanged, type Decision } from './decision';
import { followedBy } from './followed';
import type { Heads, Look } from './look';
import { objectionToOpening } from './objections';
import { CommandRefused } from './refusal';
import { requireHead } from './revision';
import { ask, nextName, opensAtOnce } from './rollout-commands';

type StartRecord = NonNullable<AuditEntry['start']>;

/** To pin what the look found could take the set back. The same request, sent again, gets a new look. */
export class LookOvertaken extends CommandRefused {
  constructor() {
    super(
      'not-applicable',
      'Another rollout began while Argo CD was asked for the head. Nothing was changed; try again.',
    );
  }
}

export interface Starter {
  entry: AuditEntry;
  mayOverride: boolean;
  /** Without one, the members are believed as they are. */
  look?: Look;
  /** Where earlier keys are found. */
  history?: HistoryView;
}

/** A key that is on record has its rollout for good, whatever has become of that and of the set. */
export function answerToKey(command: Command, history: HistoryView | undefined): Decision | undefined {
  if (command.action !== 'start' || !history) return undefined;
  const earlier = startWithKey(history, command.key);
  if (!earlier) return undefined;
  const { revision, exact, all } = command;
  const pins = history.rollouts.find(({ name }) => name === earlier.rollout)?.pins ?? [];
  const isAtAnother = exact && pins.length > 0 && !pins.some((pin) => isSameRevision(pin.revision, revision));
  if (earlier.revision === revision && Boolean(earlier.all) === Boolean(all) && !isAtAnother) {
    return unchanged(earlier.rollout);
  }
  const message = `That key was given to another start, for ${earlier.rollout}. Each request needs a key of its own.`;
  throw new CommandRefused('not-applicable', message);
}

/** Starting the same change twice gives the same rollout. */
export function start(snapshot: Snapshot, transient: Transient, command: Start, starter: Starter): Decision {
  const { latest, plan, members } = snapshot;
  const { mayOverride, history, look: { heads, settled = true, isOvertaken = false } = {} } = starter;
  refuseIf(objectionToOpening({ ...snapshot, latest: undefined }));
  const placed = plan ? placeable(plan, members).flat() : [];
  const aim = aimOf(snapshot, command, { placed, mayOverride, heads, history });
  if (aim.is === 'not-started') return unchanged(undefined);
  const { pin, isHead = false } = aim.is === 'rollout' ? aim : {};
  const { key, revision, exact, all } = command;
  const request: Request = { action: 'start', by: starter.entry.by, after: latest?.name, all, pin };

  const entryFor = (rollout: string, facts: Pick<StartRecord, 'queued' | 'override'> = {}): AuditEntry =>
    (key ?? revision) ? { ...starter.entry, start: { key, revision, all, rollout, ...facts } } : starter.entry;
  const join = (rollout: string, queued?: true): Decision => {
    if (key === undefined || !latest) return unchanged(rollout);
    const entry = entryFor(rollout, { queued });
    // An ended rollout never changes.
    return { ...(hasEnded(latest) ? { scope: { entry } } : amended(latest, entry)), ...unchanged(rollout) };
  };

  if (aim.is === 'held') return join(aim.rollout);
  if (latest?.next && isSameStart(latest.next, request)) return join(nextName(snapshot), true);
  const isAtHead = isHead && !exact;
  const goesFirst = isAtHead && latest && waitsAtOlderHead(latest, request, nextName(snapshot));
  if (!goesFirst) refuseIf(objectionToOpening(snapshot));
  const rollsItOut =
    settled &&
    !goesFirst &&
    isFrozen(latest) &&
    !isIntervention(latest) &&
    assessments(latest, command, placed, heads) &&
    isSameChange(latest, request, placed, { snapshot, transient, heads });
  if (rollsItOut) return join(latest.name);

  if (exact && pin?.headOnly) requireHead(pin, placed, heads);
  const override = (pin && !pin.headOnly && !isHead) || undefined;
  const isOpen = latest !== undefined && !hasEnded(latest);
  const isPreparing = isOpen && !latest.plan && !goesFirst;
  if (isPreparing && latest.request && isSameStart(latest.request, request))
    return { ...join(latest.name), pinAfresh: !isPoll(command, request, transient, heads) };
  if (isAtHead && isOvertaken) throw new LookOvertaken();
  // It has no pins yet, so it can still become what is asked.
  if (isPreparing && !latest.request)
    return { ...amended({ ...latest, request }, entryFor(latest.name, { override })), pinAfresh: true };
  return ask(
    snapshot,
    request,
    entryFor(nextName(snapshot), { override, queued: !opensAtOnce(snapshot, request) || undefined }),
  );
}

/** A start that is still queued gives its place to one at a later head, which holds its revision too. */
function waitsAtOlderHead({ next, audit }: Rollout, { pin, all }: Request, name: string): boolean {
  if (next?.action !== 'start' || next.pin?.key !== pin?.key || (next.all && !all)) return false;
  return !audit.some(({ start }) => start?.rollout === name && start.override);
}

/** The same revision, asked for again. To pin afresh each time could keep its rollout from ever being frozen. */
function isPoll({ key, revision: asked }: Start, { pin }: Request, { pins }: Transient, heads?: Heads): boolean {
  if (key !== undefined || asked === undefined) return false;
  return [...pins.values()].every((taken) => {
    const { key: stream, revision } = asShown(taken);
    return taken.key === pin?.key || isSameRevision(revision, heads?.get(stream) ?? revision);
  });
}

function isSameStart(a: Request, b: Request): boolean {
  const terms = ({ action, all = false, pin }: Request): unknown => [action, all, pin?.key, pin?.revision];
  return isDeepStrictEqual(terms(a), terms(b));
}

/**
 * Whether the rollout can be the answer to this start. An ended one can if the start names a revision, or has a key as
 * a pipeline's has. A person's plain start asks for a new rollout.
 */
function assessments(
  rollout: FrozenRollout,
  { all, revision, key }: Start,
  placed: readonly Member[],
  heads?: Heads,
): boolean {
  const { phase, request: own } = rollout;
  const chosen = own?.pin?.revision;
  const isHead = (member: Member): boolean => followedBy(member).some(({ compared }) => compared === chosen);
  if (revision === undefined && !heads && chosen !== undefined && !placed.some(isHead)) return false;
  if (all && !own?.all) return false;
  if (!hasEnded(rollout)) return true;
  if (!isRelease(rollout) && phase !== 'Failed') return false;
  if (revision !== undefined) return true;
  return key !== undefined && heads !== undefined && !all && (phase === 'Failed' || isStillSound(rollout, placed));
}

/** Whether all that passed is as it was, so that another rollout would find nothing to do. */
function isStillSound({ plan, progress }: FrozenRollout, placed: readonly Member[]): boolean {
  const passed = new Set(plan.members.filter((_, index) => progress[index]?.state === 'passed').map(({ uid }) => uid));
  return placed.every(
    ({ uid, comparison, health }) => !passed.has(uid) || (comparison.status === 'Synced' && health === 'Healthy'),
  );
}

/** Whether a new rollout would have the same members, specs and pins, as far as Argo CD has told us. */
function isSameChange(
  rollout: FrozenRollout,
  { pin }: Request,
  placed: readonly Member[],
  { snapshot, transient, heads }: { snapshot: Snapshot; transient: Transient; heads?: Heads },
): boolean {
  const { plan, progress } = rollout;
  const revisions = plan.pins.map((each) => asShown(each).revision);
  if (pin && !plan.pins.some(({ key }, index) => key === pin.key && isSameRevision(pin.revision, revisions[index])))
    return false;
  const memoryOf = remember(rollout);
  const indexes = new Map(plan.members.map(({ uid }, index) => [uid, index]));
  const isDeferred = deferralOf(snapshot);
  return placed.every((member) => {
    if (snapshot.held.has(member.name) || isDeferred(member)) return true;
    const index = indexes.get(member.uid) ?? -1;
    const frozen = plan.members[index];
    if (frozen?.spec !== member.spec || isAway(progress[index]?.state)) return false;
    if (frozen.wave === undefined && !snapshot.plan?.candidates.has(member.uid)) return false;
    // A success no longer speaks for a member that someone has synced elsewhere since.
    if (isRelease(rollout) && progress[index]?.state === 'passed' && memoryOf(member).unproved) return false;
    // Any other member may simply not have been compared since before the pins.
    const showsHeads =
      !member.comparison.error && (progress[index]?.state === 'passed' || isFresh({ transient }, member));
    return followedBy(member).every(({ stream, pinKey, compared }, source) => {
      const pinned = revisions[frozen.pins[source] ?? -1] ?? '';
      if (pinKey === pin?.key) return isSameRevision(pinned, pin.revision);
      // Without a pin, only members that are set aside follow the stream.
      if (heads) return pinned === '' || isSameRevision(pinned, heads.get(stream.key));
      return !showsHeads || isSameRevision(pinned, compared);
    });
  });
}

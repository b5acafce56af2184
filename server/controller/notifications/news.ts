import { fingerprint } from '../../argocd/fingerprint';
import { excerpt, listed } from '../../common/text';
import { applicationAbout } from '../../contract/about';
import type { ReasonCode } from '../../contract/reasons';
import type { Notification } from '../../endpoints/notification';
import { askedOf } from '../../engine/gates/objections';
import { shortRevisions } from '../../engine/model/pins';
import { isFrozen, isSetAside, type FrozenPlan, type Phase, type Rollout } from '../../engine/model/rollout';
import type { Edit } from '../../store/notification-record';
import type { WaveRollout } from '../../store/objects';
import { idOf } from '../../store/rollout-object';
import type { RolloutStatus, StoredAuditEntry } from '../../store/schema';

/**
 * What there is to tell of a scope. It follows from what is stored, and not from having seen it change, so any leader
 * finds the same news under the same keys.
 */

type Event = Notification['event'];
type Details = Omit<Notification, 'idempotencyKey' | 'text' | 'at' | 'namespace' | 'set' | 'url' | 'commits'>;

export interface News {
  key: string;
  /** For a wait, when it was found. */
  at: number;
  sentence: string;
  /** Each gets a line of its own. */
  remarks?: string[];
  details: Details;
  pins?: RolloutStatus['pins'];
  /** It is of a rollout that has not ended. */
  isOpen?: boolean;
  /** It tells of a pause too. */
  pauses?: boolean;
}

export interface Sources {
  now: number;
  /** The records of all lanes. */
  rollouts: readonly WaveRollout[];
  /** Those of them that the lanes have in hand, with their plans, by name. */
  loaded: ReadonlyMap<string, Rollout>;
  /** The scope's own log. */
  actions: readonly StoredAuditEntry[];
  hasMovingDependency: () => boolean;
}

const ENDINGS: Partial<Record<Phase, Event>> = {
  Succeeded: 'succeeded',
  Incomplete: 'incomplete',
  Failed: 'failed',
  Promoted: 'promoted',
  RolledBack: 'rolledBack',
};

export const STOP_EVENTS = { pause: 'paused', resume: 'resumed', hold: 'held', release: 'released' } as const;

/** The waits that tell of no failure, and that only a person ends, but not by an approval. */
const NEEDS_PERSON: readonly ReasonCode[] = [
  'NothingProved',
  'SyncedByOthers',
  'Unmatched',
  'WavePaused',
  'PruneConfirmation',
];
const FOR_DEPENDENCY = /^Dependency|Counterpart/;
const FAILURES_IN_TEXT = 3;
const PAUSES = 'Nothing starts until someone resumes';

export function newsIn(sources: Sources): News[] {
  const { rollouts, actions } = sources;
  const all = rollouts.flatMap((rollout) => {
    const { spec, metadata, status } = rollout;
    const own = [
      ...(status.actions ?? []).map((action) => ofAction(action, sources, rollout)),
      ...ofStart(rollout),
      ...ofWait(rollout, sources),
      ...ofEnd(rollout),
    ];
    const where = { rollout: metadata.name, lane: spec.lane };
    return own.map((news) => ({ ...news, details: { ...news.details, ...where }, isOpen: !status.endedAt }));
  });
  return [...actions.map((action) => ofAction(action, sources)), ...all];
}

/** Begins the key of each of a rollout's waits. */
export function waitPrefixOf(id: string): string {
  return `${fingerprint(id).slice(0, 8)}-`;
}

/** A rollout counts as started once it is frozen: before that it may yet turn out to have nothing new. */
function ofStart(rollout: WaveRollout): News[] {
  const { metadata, spec, status } = rollout;
  if (!status.frozenAt) return [];
  const by = status.request?.by;
  const sentence = `${metadata.name} has started ${changeOf(status)}. ${spec.trigger.message}`;
  const key = fingerprint([idOf(rollout), 'started']);
  return [{ key, at: Date.parse(status.frozenAt), sentence, details: { event: 'started', by }, pins: status.pins }];
}

function changeOf({ undoes, catchesUp, request, waves, pins = [] }: RolloutStatus): string {
  const revisions = shortRevisions(pins.map(({ revision }) => revision));
  if (undoes !== undefined) return `to roll back ${undoes}`;
  if (catchesUp) return `to bring some of its wave up to ${revisions}`;
  const promoted = waves?.find(({ weight }) => weight === request?.wave);
  if (promoted) return `to promote ${revisions} to ${promoted.name}, past its gates`;
  return pins.length > 0 ? `at ${revisions}` : 'with every Application set aside';
}

function ofEnd(rollout: WaveRollout): News[] {
  const { phase, endedAt, message, messages = [], about, pins, waves, wavesPassed = 0, undoes } = rollout.status;
  const event = ENDINGS[phase];
  if (!event || !endedAt) return [];
  const failures = messages.map(({ application, message: cause }) => ({ application, message: cause }));
  const untold = failures.filter((failure) => !message.includes(failure.message));
  const isFailure = event === 'failed';
  const pauses = undoes !== undefined && !rollout.status.next;
  const sentence = `${rollout.metadata.name} has ${isFailure ? 'failed' : 'ended'}. ${message}${pauses ? ` ${PAUSES}.` : ''}`;
  const remarks = untold.slice(0, FAILURES_IN_TEXT).map((failure) => failure.message);
  if (untold.length > FAILURES_IN_TEXT) remarks.push('More have failed.');
  const details = {
    event,
    ...(isFailure && { wave: waves?.[wavesPassed]?.name, application: applicationAbout(about) }),
    ...(failures.length > 0 && { failures }),
  };
  return [
    { key: fingerprint([idOf(rollout), 'ended']), at: Date.parse(endedAt), sentence, remarks, details, pins, pauses },
  ];
}

function ofWait(object: WaveRollout, { loaded, now, hasMovingDependency }: Sources): News[] {
  const rollout = loaded.get(object.metadata.name);
  if (rollout?.phase !== 'Waiting') return [];
  const { name, wave, reason, plan } = rollout;
  const { code, message, about } = reason;
  const accept = isFrozen(rollout) ? askedOf(rollout)?.accept : undefined;
  const told = (event: Event, news: string): News[] => [
    {
      // Sentences that name an Application name the next one as soon as that is the first to wait.
      key: waitPrefixOf(idOf(object)) + fingerprint([wave, code, accept, about ? '' : message]).slice(0, 8),
      at: now,
      sentence: `${name} ${news}`,
      details: { event, wave: plan?.waves[wave]?.name, application: applicationAbout(about) },
      pins: object.status.pins,
    },
  ];
  if (code === 'AwaitingApproval' || accept !== undefined)
    return told('waitingForApproval', `needs an approval. ${message}${waitingIn(rollout)}`);
  if (NEEDS_PERSON.includes(code)) return told('waiting', `needs a person. ${message}`);
  return FOR_DEPENDENCY.test(code) && !hasMovingDependency() ? told('blocked', `is blocked. ${message}`) : [];
}

function waitingIn({ plan, progress, wave }: Rollout): string {
  const names = (plan?.members ?? []).flatMap((member, index) => {
    const own = progress[index];
    return member.wave === wave && own && own.state !== 'passed' && !isSetAside(own) ? member.name : [];
  });
  return names.length > 0 ? ` It is for ${listed(names)}.` : '';
}

/** `owner` is the rollout in whose log it is, if it is not in the scope's. */
function ofAction(entry: StoredAuditEntry, { rollouts, loaded }: Sources, owner?: WaveRollout): News {
  const { action, by, at, comment, application, lane, accept, revision } = entry;
  const wave = waveName(entry.wave, owner ? [owner] : rollouts);
  const rollout = entry.rollout ?? owner?.metadata.name;
  const approvals =
    owner && action === 'approve' ? approvalsAt(entry, owner, loaded.get(owner.metadata.name)?.plan) : undefined;
  const whole = wave ?? wholeOf(lane);
  const accepted = accept === undefined ? '' : `, and accepted ${accept}`;
  const count = approvals ? `: ${approvals.given} of ${approvals.needed} approvals` : '';
  const phrases: Record<typeof action, [Event, string]> = {
    pause: ['paused', `paused ${whole}`],
    resume: ['resumed', `resumed ${whole}`],
    hold: ['held', `put a hold on ${application ?? ''}`],
    release: ['released', `released ${application ?? whole}`],
    approve: ['approved', `approved ${rollout ?? ''} for ${whole}${accepted}${count}`],
    reject: ['rejected', `rejected ${rollout ?? ''} before ${whole}`],
    abort: ['aborted', `aborted ${rollout ?? ''}. ${PAUSES}`],
    skip: ['skipped', `skipped ${application ?? ''} in ${rollout ?? ''}`],
    start: ['requested', 'asked for a start'],
    retry: ['requested', `asked for a retry of ${rollout ?? ''}`],
    rollback: ['requested', 'asked for a rollback'],
    promote: ['requested', `asked for a promotion${revision ? ` of ${shortRevisions([revision])}` : ''} to ${whole}`],
  };
  const [event, phrase] = phrases[action];
  return {
    key: fingerprint([at, by, action, application, lane, entry.wave]),
    at: Date.parse(at),
    sentence: `${by} ${phrase}.${comment ? ` Comment: ${excerpt(comment, 500)}` : ''}`,
    details: { event, rollout, lane: lane || undefined, wave, application, by, comment, approvals },
    pins: ['approve', 'reject', 'abort'].includes(action) ? owner?.status.pins : undefined,
    pauses: action === 'abort',
  };
}

/** Counted as `votesOn` does, but up to this entry. Undefined if one approval is enough. */
function approvalsAt(entry: StoredAuditEntry, { status }: WaveRollout, plan?: FrozenPlan): Details['approvals'] {
  const { count: needed = 1 } = plan?.waves.find(({ weight }) => weight === entry.wave)?.approvers ?? {};
  const { actions = [] } = status;
  const voters = actions
    .slice(0, actions.indexOf(entry) + 1)
    .filter(({ action, wave }) => action === 'approve' && wave === entry.wave)
    .filter(({ accept }) => entry.accept === undefined || accept === entry.accept);
  return needed > 1 ? { given: Math.min(needed, new Set(voters.map(({ by }) => by)).size), needed } : undefined;
}

export function ofEdit({ at, ...edit }: Edit, { rollouts }: Pick<Sources, 'rollouts'>, scopeUid: string): News {
  const { action, lane, application } = edit;
  const wave = waveName(edit.wave, rollouts);
  const event = STOP_EVENTS[action];
  return {
    key: fingerprint([scopeUid, edit]),
    at: Date.parse(at),
    sentence: `A change to the WaveScope has ${event} ${application ?? wave ?? wholeOf(lane)}.`,
    details: { event, lane: lane || undefined, wave, application },
  };
}

function wholeOf(lane: string | undefined): string {
  if (lane === undefined) return 'the set';
  return lane ? `the lane ${lane}` : 'the unlabelled lane';
}

function waveName(weight: number | undefined, newestFirst: readonly WaveRollout[]): string | undefined {
  if (weight === undefined) return undefined;
  const waves = newestFirst.flatMap(({ status }) => status.waves ?? []);
  return waves.find((wave) => wave.weight === weight)?.name ?? `the wave of weight ${weight}`;
}

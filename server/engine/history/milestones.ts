import type { Reason } from '../../contract/reasons';
import { outcomesOf, type WaveOutcome } from '../model/outcome';
import { hasEnded, isFrozen, type AuditEntry, type EndPhase, type FrozenPlan, type Rollout } from '../model/rollout';

/**
 * Something that happened to a set and is worth counting or telling. Whoever may read the set reads its Events, so the
 * message tells of no Application.
 */
export interface Milestone {
  /** The same whenever this one thing is reported. */
  key: string;
  reason: string;
  message: string;
  warning?: boolean;
  outcome?: EndPhase;
  wave?: { name: string; seconds: number };
  /** In a group, the sets that it concerns, if not all. */
  sets?: string[];
}

const WAVE_ENDS: Record<WaveOutcome['is'], [string, string]> = {
  passed: ['WavePassed', 'has passed'],
  missed: ['WaveMissed', 'did not get the change'],
  empty: ['WaveEmpty', 'has no Application'],
};

export function milestonesBetween(previous: Rollout | undefined, after: Rollout): Milestone[] {
  const before = previous?.name === after.name ? previous : undefined;
  const { name, phase, reason, startedAt } = after;
  const keyed = (what: string): string => `${name} ${startedAt} ${what}`;
  const milestones: Milestone[] = [];
  if (!before) {
    milestones.push({
      key: keyed('opened'),
      reason: 'RolloutOpened',
      message: `${name} has opened. ${told(after.trigger)}`,
    });
  }
  const outcomes = isFrozen(after) && after.wave > (before?.wave ?? 0) ? outcomesOf(after) : [];
  for (let index = before?.wave ?? 0; index < Math.min(after.wave, after.waveEnds.length); index++) {
    const { promotes } = after.plan ?? {};
    if (promotes && promotes.weight !== after.plan?.waves[index]?.weight) continue;
    const wave = { name: after.plan?.waves[index]?.name ?? '', seconds: secondsOf(after, index) };
    const { is = 'passed', behind = 0 } = outcomes[index] ?? {};
    const [event, news] = WAVE_ENDS[is];
    milestones.push({
      key: keyed(`wave ${index}`),
      reason: event,
      message: `${wave.name} of ${name} ${news}${behind > 0 ? `; ${behind} behind` : ''}.`,
      ...(is === 'passed' && { wave }),
      ...(is === 'missed' && { warning: true }),
      ...(after.plan?.sets && is !== 'empty' && { sets: setsInWave(after.plan, index) }),
    });
  }
  if (phase === 'Waiting' && (before?.phase !== phase || before.reason.code !== reason.code)) {
    const key = keyed(`wait ${after.wave} ${reason.code}`);
    milestones.push({ key, reason: 'RolloutWaiting', message: `${name} is waiting. ${told(reason)}` });
  }
  if (hasEnded(after) && !(before && hasEnded(before))) {
    const message = `${name} has ended as ${phase}. ${told(reason)}`;
    milestones.push({
      key: keyed('ended'),
      reason: `Rollout${phase}`,
      message,
      warning: phase === 'Failed' || phase === 'Incomplete',
      outcome: phase as EndPhase,
    });
  }
  return milestones;
}

export function milestoneOf({ action, by, at }: AuditEntry): Milestone {
  return { key: `${at} ${action} ${by}`, reason: 'ActionTaken', message: `${by} took the action ${action}.` };
}

/** When the present wave began. Before the first, when the rollout did. */
export function waveStart({ waveEnds, frozenAt, startedAt }: Rollout, wave: number): number {
  return waveEnds.slice(0, wave).at(-1) ?? frozenAt ?? startedAt;
}

function setsInWave({ members }: FrozenPlan, wave: number): string[] {
  return [...new Set(members.flatMap((member) => (member.wave === wave ? [member.set] : [])))];
}

function secondsOf(rollout: Rollout, wave: number): number {
  return (waveStart(rollout, wave + 1) - waveStart(rollout, wave)) / 1000;
}

function told({ code, message, about }: Reason): string {
  return about === undefined ? message : `The reason is ${code}; the Waves tab has the details.`;
}

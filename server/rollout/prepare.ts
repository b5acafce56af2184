import type { Agenda } from './agenda';
import { freeze, repeats } from './freeze';
import { isUnfinished } from './notice';
import { obstacleOf, outcomeOf } from './obstacle';
import { takePins } from './pin';
import { reason } from './reasons';
import { ended, type Rollout } from './record';
import { settle, unsettle } from './settle';
import { membersByWave, type Mandate, type Situation } from './situation';

/** Takes an open rollout from Preparing to its frozen plan. */
export function prepare(
  agenda: Agenda,
  situation: Situation,
  mandate: Extract<Mandate, { is: 'given' }>,
  rollout: Rollout,
): Rollout {
  const { now, members, basis } = situation;
  const { set, plan } = mandate;
  if (situation.paused) {
    unsettle(agenda);
    return { ...rollout, phase: 'Paused', reason: reason('Paused', situation.scope) };
  }

  const settled = settle(agenda, set, members);
  if (!settled) {
    const wait = set.error === undefined ? reason('Settling', set.name) : reason('GeneratorError', set.name, set.error);
    return { ...rollout, phase: 'Preparing', reason: agenda.explain(set, wait) };
  }

  const placed = membersByWave(plan, members);
  if (placed.every((wave) => wave.length === 0)) return ended(rollout, 'Aborted', reason('NoApplications'), now);
  const pinning = takePins(
    agenda,
    plan.waves.map(({ timeout }, wave) => ({ timeout, members: placed[wave] ?? [] })),
  );
  if (pinning.is === 'waiting') return { ...rollout, phase: 'Preparing', reason: pinning.reason };
  if (pinning.is === 'failed') {
    return {
      ...ended(rollout, 'Failed', pinning.reason, now),
      obstacle: obstacleOf(pinning.culprits, members),
      messages: [{ application: pinning.culprits[0].name, ...pinning.reason }],
    };
  }

  const frozen = freeze(situation, mandate, settled, [...agenda.scratch.pins.values()]);
  if (basis && !isUnfinished(basis) && repeats(frozen.plan, basis)) {
    agenda.scratch.dismissed = new Map(placed.flat().map((member) => [member.uid, outcomeOf(member)]));
    return ended(rollout, 'Superseded', reason('NothingNew'), now);
  }
  agenda.scratch.dismissed.clear();
  return { ...rollout, ...frozen, phase: 'Running' };
}

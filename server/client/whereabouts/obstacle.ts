import type { PastRolloutView } from '../../contract/history';
import type { ApplicationView, InFlightView, LaneView } from '../../contract/set-view';
import { headsIn } from './identify';
import { anyHolds, type Inquiry } from './presence';

/** Why a revision is not in a wave. */

/** A lane, or a set that has none. */
export interface Flight extends Pick<LaneView, 'paused' | 'phase' | 'reason' | 'rollout' | 'inFlight' | 'resolution'> {
  lane?: string;
}

export interface Obstacle {
  message: string;
  /** The open rollout that brings it. */
  rollout?: string;
  /** The action that ends the wait, if it takes a person. */
  resolution?: LaneView['resolution'];
}

const SET_ASIDE: ApplicationView['state'][] = ['held', 'deferred', 'skipped', 'left'];

/** `lacking` are the wave's Applications that do not have it, or are not known to. */
export function obstacleOf(
  inquiry: Inquiry,
  flight: Flight,
  weight: number,
  lacking: readonly ApplicationView[],
): Obstacle | undefined {
  const own = lacking.filter(({ state, held }) => held || state === 'failed' || SET_ASIDE.includes(state));
  const coming = flight.inFlight.filter((open) => !open.undoes && leadsTo(open, weight, lacking));
  const carrier = coming.find(({ pins }) => anyHolds(inquiry, pins));
  // An Application's failure in an earlier rollout does not keep the next one from it.
  const isOwnCause = own.length === lacking.length && !(carrier && own.every(({ state }) => state === 'failed'));
  const [first] = own;
  if (isOwnCause && first?.reason) {
    const message = first.held && first.reason.code !== 'Held' ? `${first.name} is held.` : first.reason.message;
    return { message: own.length > 1 ? `${message} ${own.length - 1} more are set aside or have failed.` : message };
  }
  if (carrier) {
    const isHere = carrier.wave === weight;
    const place = inquiry.view.waves.find((wave) => wave.weight === carrier.wave)?.name ?? 'an earlier wave';
    const message = `${carrier.name} brings it${isHere ? '.' : `, after ${place}.`} ${carrier.reason.message}`;
    return { message, rollout: carrier.name, resolution: carrier.resolution ?? pauseOf(flight) };
  }
  return withoutCarrier(inquiry, flight, coming.at(-1));
}

function leadsTo(
  { name, wave = -Infinity, promotes, catchesUp }: InFlightView,
  weight: number,
  lacking: readonly ApplicationView[],
): boolean {
  if (catchesUp) return lacking.some(({ rollout }) => rollout === name);
  return promotes === undefined ? wave <= weight : promotes === weight;
}

function pauseOf({ resolution }: Flight): Obstacle['resolution'] {
  return resolution?.action === 'resume' ? resolution : undefined;
}

/** `ahead` is on its way to the wave without it. Undefined if it is not known whether any rollout had it. */
function withoutCarrier(inquiry: Inquiry, flight: Flight, ahead?: InFlightView): Obstacle | undefined {
  const { lane, resolution, rollout: latest } = flight;
  const rollouts = inquiry.history.rollouts.filter((each) => lane === undefined || (each.lane ?? '') === lane);
  const forward = rollouts.filter(({ undoes, catchesUp, pins }) => !undoes && !catchesUp && pins.length > 0);
  const holders = forward.filter(({ pins }) => anyHolds(inquiry, pins));
  const last = holders.find(({ promotes }) => promotes === undefined) ?? holders[0];
  if (!last && forward.some(({ pins }) => anyHolds(inquiry, pins) === undefined)) return undefined;
  const heads = headsIn(inquiry.compared);
  if (!last && heads.length > 0 && anyHolds(inquiry, heads) === false)
    return { message: 'Argo CD compares no Application with it, or with a later revision.' };

  const fate = last ? fateOf(last, rollouts) : 'No rollout has taken it up yet.';
  const wait = waitOf(flight) ?? (ahead && !last && `${ahead.name} comes first. ${ahead.reason.message}`);
  const opens = resolution?.action === 'start' || resolution?.action === 'resume';
  const isOfLast = last !== undefined && last.name === latest?.name && resolution?.action === 'retry';
  return { message: wait ? `${fate} ${wait}` : fate, resolution: opens || isOfLast ? resolution : undefined };
}

/** What keeps the next rollout from its first wave, unless the lane's reason only tells of an earlier one. */
function waitOf({ paused, reason, rollout: latest, inFlight }: Flight): string | undefined {
  const earlier = latest?.endedAt === undefined ? inFlight : [latest, ...inFlight];
  if (!earlier.some((each) => each.reason.code === reason.code)) return reason.message;
  return paused ? 'Nothing starts until the pause is lifted.' : undefined;
}

function fateOf(
  { name, phase, reason, promotes, endedAt }: PastRolloutView,
  rollouts: readonly PastRolloutView[],
): string {
  const rollback = rollouts.find(({ undoes }) => undoes === name);
  if (rollback) return `${rollback.name} ${rollback.endedAt ? 'was' : 'is'} a rollback of ${name}, which had it.`;
  if (promotes !== undefined) return `Only the promotion ${name} had it, which was for one wave.`;
  if (endedAt === undefined) return `${name} has it, and has gone on from this wave.`;
  if (phase === 'Succeeded') return `${name} had it, but these Applications run an earlier revision.`;
  return `${name} had it, and ended as ${phase}. ${reason.message}`;
}

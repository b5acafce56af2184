import type { InFlightView, RolloutView, SetView } from '../../contract/set-view';

/** A view tells of its latest rollout. These make it tell of another that is in flight. */

/** What the view of a lane and its summary in the view of all lanes have in common. */
export type Flight = Pick<SetView, 'phase' | 'reason' | 'rollout' | 'inFlight' | 'resolution'>;

export function inFlightNamed({ inFlight }: Flight, name: string | undefined): InFlightView | undefined {
  return inFlight.find((open) => open.name === name);
}

/** Once the latest has ended, the phase and the reason may be those of an older rollout, or of a catch-up. */
export function speakerOf({ rollout, inFlight, phase }: Flight): RolloutView | undefined {
  const last = inFlight.at(-1);
  return rollout?.endedAt !== undefined && last?.phase === phase ? last : rollout;
}

/** The phase, the reason and the resolution are then this rollout's. A fault or a pause concerns every rollout. */
export function standingOf(flight: Flight, rollout = speakerOf(flight)): Flight {
  if (!rollout || (rollout.name === flight.rollout?.name && speakerOf(flight) === flight.rollout)) return flight;
  const open = inFlightNamed(flight, rollout.name);
  const { phase, reason } = open ?? rollout;
  const isPaused = flight.resolution?.action === 'resume' && flight.resolution.wave === undefined;
  return {
    inFlight: flight.inFlight,
    rollout: open ?? rollout,
    phase,
    reason: flight.reason.code === 'BackendError' ? flight.reason : reason,
    resolution: isPaused ? flight.resolution : open?.resolution,
  };
}

/** The same of a whole view. Each wave that is shown as of another rollout then names that one. */
export function focusedOn(view: SetView, rollout = speakerOf(view)): SetView {
  const isFrozen = view.rollout?.counts !== undefined;
  const shown = (isFrozen ? undefined : view.inFlight.findLast(({ catchesUp }) => !catchesUp)) ?? view.rollout;
  const waves = view.waves.map((wave) => {
    const owner = wave.rollout ?? shown?.name;
    return { ...wave, rollout: owner === rollout?.name ? undefined : owner };
  });
  return { ...view, ...standingOf(view, rollout), waves };
}

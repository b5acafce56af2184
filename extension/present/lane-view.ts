import { everyApplication } from '../../server/contract/applications';
import type { SetView } from '../../server/contract/set-view';

/** Undefined unless the view is of all lanes, and has that Application. */
export function laneOf(view: SetView, application: string): string | undefined {
  return view.lanes && everyApplication(view).find(({ name }) => name === application)?.lane;
}

/** How one lane stands, as far as the view of all lanes tells. That leaves out its bakes, checks and offers. */
export function narrowedTo(view: SetView, name: string | undefined): SetView {
  const lane = view.lanes?.find((each) => each.name === name);
  if (!lane) return view;
  const { paused, phase, reason, rollout, inFlight } = lane;
  const waves = lane.waves.flatMap((own) => {
    const wave = view.waves.find(({ weight }) => weight === own.weight);
    return wave ? { ...wave, ...own, applications: wave.applications.filter((each) => each.lane === name) } : [];
  });
  return { ...view, lanes: undefined, lane: name, paused, phase, reason, rollout, inFlight, waves };
}

import { formatDuration } from '../../config/duration';
import type { Promote } from '../../contract/commands';
import type { SetView, WaveView } from '../../contract/set-view';

/** What a promotion goes past, by the view from just before it. */
export function passedOver({ wave: weight, revision }: Pick<Promote, 'wave' | 'revision'>, view: SetView): string[] {
  // What the latest rollout has passed says nothing of another revision.
  const isOwn = revision === undefined;
  const dependencies = view.dependencies.filter(({ state }) => state !== 'ready' && !(isOwn && state === 'passed'));
  const waves = view.waves
    .filter((wave) => wave.weight <= weight && wave.state !== 'empty' && !(isOwn && wave.state === 'passed'))
    .toSorted((a, b) => a.weight - b.weight);
  return [
    ...(view.paused ? ['the pause, which stays'] : []),
    ...dependencies.map(({ name }) => `the dependency on ${name}`),
    ...waves.flatMap((wave) => {
      // Nor does an approval that an older rollout was given.
      const gates = gatesOf(wave, isOwn && wave.rollout === undefined).join(', ');
      if (wave.weight === weight) return gates ? [`in ${wave.name}: ${gates}`] : [];
      return [
        `all of ${wave.name}${isOwn && wave.state === 'failed' ? ', which has failed' : ''}${gates && `: ${gates}`}`,
      ];
    }),
  ];
}

function gatesOf({ paused, approval, bakeSeconds, checks }: WaveView, isOwn: boolean): string[] {
  const openChecks = checks.filter(({ state }) => !(isOwn && state === 'passed'));
  return [
    ...(paused ? ['its pause (which stays)'] : []),
    ...(approval === 'none' || (isOwn && approval === 'given') ? [] : ['approval']),
    ...(bakeSeconds > 0 ? [`bake ${formatDuration(bakeSeconds * 1000)}`] : []),
    ...new Set(openChecks.map(({ endpoint }) => `check ${endpoint}`)),
  ];
}

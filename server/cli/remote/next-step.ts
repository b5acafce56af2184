import type { SetView } from '../../contract/set-view';
import { shellWord } from './shell-word';

type Standing = Pick<SetView, 'namespace' | 'name' | 'lane' | 'resolution' | 'rollout' | 'waves'>;

/** The command that ends the present wait, if that takes a person. `whole` is the view of all lanes. */
export function nextStep(view: Standing, whole?: SetView): string | undefined {
  const { namespace, name, lane, resolution, rollout } = view;
  if (!resolution) return undefined;
  const { action, application, wave, accept } = resolution;
  const isForWave = wave !== undefined && (action === 'resume' || action === 'release');
  const isAboutMember = !isForWave && (action === 'skip' || action === 'release');
  // A pause of all lanes cannot be lifted in one.
  const isForAll = action === 'resume' && (isForWave ? whole?.waves.find((own) => own.weight === wave) : whole)?.paused;
  return [
    `To go on: argocd-waves ${action === 'start' ? 'sync' : action} ${namespace}/${name}`,
    isAboutMember ? ` ${application ?? 'APP'}` : '',
    lane === undefined || isForAll ? '' : ` --lane ${shellWord(lane)}`,
    isForWave ? ` --wave ${wordForWave(wave, view)}` : '',
    rollout && ['approve', 'retry', 'skip'].includes(action) ? ` --rollout ${rollout.name}` : '',
    accept === undefined ? '' : ` --accept ${shellWord(accept)}`,
  ].join('');
}

/** The view's own, and one for each other wait in flight. Of those that wait for the same thing, the newest is named. */
export function nextSteps(view: Standing & Pick<SetView, 'inFlight'>, whole?: SetView): string[] {
  const steps = new Map<string, string | undefined>();
  const others = view.inFlight.toReversed().map((open) => ({ ...view, rollout: open, resolution: open.resolution }));
  for (const each of [view, ...others]) {
    const { action, application, wave, accept } = each.resolution ?? {};
    const wait = JSON.stringify([action, application, wave, accept, each.rollout?.catchesUp]);
    if (!steps.has(wait)) steps.set(wait, nextStep(each, whole));
  }
  return [...new Set(steps.values())].filter((step) => step !== undefined);
}

/** Its name, unless another wave has that too. */
export function wordForWave(weight: number, { waves }: Pick<SetView, 'waves'>): string {
  const { name } = waves.find((wave) => wave.weight === weight) ?? {};
  const isUnique = name !== undefined && waves.filter((wave) => wave.name === name).length === 1;
  return isUnique ? shellWord(name) : String(weight);
}

import { REASON_CODES } from '../../../../server/contract/reasons';
import type { ReasonView } from '../../../../server/contract/set-view';
import type { Guarantee } from '../guarantee';

const UNEXPLAINED_STATES = ['idle', 'passed'];
const OPEN_PHASES = ['Running', 'Waiting', 'RollingBack'];
/** These waits are a whole wave's. */
const GATES = ['AwaitingApproval', 'Baking', 'Checking', 'CheckUnavailable', 'WaveEmpty', 'WavePaused', 'Queued'];
/** These are the whole rollout's. */
const OF_ROLLOUT = ['TakenBack', 'RecordsLost', 'Regrouping'];
const GROUP_WAITS = ['AwaitingSets', 'Gathering'];

/** Whatever waits has a known reason code, and a sentence that names what it waits for. */
export const noSilence: Guarantee = {
  *onRecord({ object: { metadata, status }, scope, sets, created, plan, undone }, _before, history) {
    yield* explains(metadata.name, { code: status.reason, message: status.message });
    if (!OPEN_PHASES.includes(status.phase)) return;
    const words = new Set(status.message?.split(/[^\w-]+/));
    const group = scope.replace(/\.group$/, '');
    const awaited = status.reason.startsWith('Dependency')
      ? history.sets.during(created.horizon.watched).flatMap((each) => each.dependenciesOf(scope))
      : GROUP_WAITS.includes(status.reason) && [group];
    if (awaited && !awaited.some((name) => words.has(name))) {
      yield `${metadata.name} names no set or group that it waits for: ${status.message}`;
    }
    if (!plan || awaited || OF_ROLLOUT.includes(status.reason)) return;
    const namesWave = GATES.includes(status.reason) && status.message.includes(plan.waves[status.wavesPassed].name);
    const namesSet = undone && status.reason === 'Pausing' && [group, ...sets].some((set) => words.has(set));
    if (!namesWave && !namesSet && !plan.members.some(({ name }) => words.has(name))) {
      yield `${metadata.name} is ${status.phase}, and names no Application that it waits for: ${status.message}`;
    }
  },

  *onFact(fact) {
    if (fact.type !== 'view') return;
    const { reason, waves, newcomers, leftOut } = fact.view;
    yield* explains('The set', reason);
    for (const { name, state, reason } of waves.flatMap(({ applications }) => applications)) {
      if (reason || !UNEXPLAINED_STATES.includes(state)) yield* explains(`${name}, which is ${state},`, reason);
    }
    for (const { name, reason } of [...newcomers, ...leftOut]) yield* explains(`${name}, which is in no wave,`, reason);
  },
};

function* explains(subject: string, reason: ReasonView | undefined) {
  if (!reason?.message?.trim()) yield `${subject} has no reason.`;
  else if (!REASON_CODES.some((code) => code === reason.code)) yield `${subject} has the unknown code ${reason.code}.`;
  else if (/\bundefined\b|\bNaN\b|\[object | {2}| [.,]/.test(reason.message)) {
    yield `${subject} has a sentence with a gap in it: ${reason.message}`;
  }
}

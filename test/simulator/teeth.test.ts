import fc from 'fast-check';
import * as cluster from '../../server/cluster/cluster';
import * as refusal from '../../server/rollout/refusal';
import { troubledHistories } from './histories/draw';
import { runHistory } from './histories/run';

/** The checker must fail an engine that has one of its mechanisms taken out. Only a history with the step
 * that a case `needs` can show it, so the others are not played. */

const MOST_HISTORIES = 1000;

const blindTo =
  (facts) =>
  ({ step }) => ({ step: (situation, ...rest) => step({ ...situation, ...facts }, ...rest) });

const MAIMINGS = {
  settling: {
    module: 'rollout/settle',
    needs: 'editTemplate',
    breaks: 'Order',
    maim: () => ({ settle: (_agenda, _set, members) => members }),
  },
  pinning: {
    module: 'argocd/operation-request',
    breaks: 'Pin',
    maim: ({ operationRequest }) => ({
      operationRequest: (spec, order) => operationRequest(spec, { ...order, pins: [] }),
    }),
  },
  'the unproved mark': {
    module: 'rollout/memory',
    breaks: 'Memory',
    needs: 'commit',
    maim: ({ remember }) => ({
      remember: (basis) => (member) => ({ ...remember(basis)(member), unproved: undefined }),
    }),
  },
  'the evidence rule': {
    module: 'rollout/evidence',
    breaks: 'Evidence',
    maim: ({ examineAndNote }) => ({
      examineAndNote: (agenda, seat) =>
        seat.member.comparison.status === 'Synced' ? { is: 'same' } : examineAndNote(agenda, seat),
    }),
  },
  approval: {
    module: 'rollout/legacy',
    breaks: 'Order',
    maim: ({ legacyOf }) => ({
      legacyOf:
        (...args) =>
        (member, pins) => ({ ...legacyOf(...args)(member, pins), approved: true }),
    }),
  },
  maxParallel: {
    module: 'plan/settings',
    breaks: 'Limit',
    maim: ({ settingsOf }) => ({ settingsOf: (...args) => ({ ...settingsOf(...args), maxParallel: 1000 }) }),
  },
  'the pause': { module: 'rollout/step', breaks: 'Stop', needs: 'pause', maim: blindTo({ paused: false }) },
  'sync windows': {
    module: 'rollout/step',
    breaks: 'Respect',
    needs: 'closeWindow',
    maim: blindTo({ closedWindow: () => undefined }),
  },
  'the memory of a sync': {
    module: 'rollout/assess',
    breaks: 'Once',
    maim: ({ assess }) => ({
      assess(agenda, situation, seat) {
        const isFirst = seat.progress.applied && seat.member.deployed?.id === 0 && !seat.claim;
        const stand = assess(agenda, situation, seat);
        return isFirst && stand.is === 'passed' ? { is: 'ready', prune: false } : stand;
      },
    }),
  },
  'the need for an annotation': {
    module: 'config/parse',
    breaks: 'Opt-in',
    maim: ({ parseConfig }) => ({
      parseConfig: ({ syncset, policy = 'mode: auto' }) => parseConfig({ syncset, policy }),
    }),
  },
  'the name in a reason': {
    module: 'rollout/reasons',
    breaks: 'No silence',
    maim: ({ reason }) => ({ reason: (code, ...details) => ({ ...reason(code, ...details), message: 'Waiting.' }) }),
  },
  'the size limit': {
    module: 'store/rollout-object',
    breaks: 'Storage',
    maim: ({ encodeStatus }) => ({
      encodeStatus: (...args) => ({ ...encodeStatus(...args), about: 'x'.repeat(256 * 1024) }),
    }),
  },
};

async function engineWithout({ module, maim }) {
  const path = `../../server/${module}`;
  let engine;
  await jest.isolateModulesAsync(async () => {
    // Errors are told apart by their class, so the engine shares those with the world.
    jest.doMock('../../server/cluster/cluster', () => cluster);
    jest.doMock('../../server/rollout/refusal', () => refusal);
    jest.doMock(path, () => ({ ...jest.requireActual(path), ...maim(jest.requireActual(path)) }));
    engine = await import('../../server/controller/controller');
    jest.dontMock(path);
  });
  return engine.startController;
}

test.each(Object.keys(MAIMINGS))(
  'without %s, a history breaks a guarantee that the whole engine keeps',
  async (mechanism) => {
    const start = await engineWithout(MAIMINGS[mechanism]);
    const breach = new RegExp(`^${MAIMINGS[mechanism].breaks} is broken`, 'm');
    const { needs } = MAIMINGS[mechanism];
    let caught;
    for (const history of fc.sample(troubledHistories, { numRuns: MOST_HISTORIES, seed: 1 })) {
      if (needs && !history.steps.some(([action]) => action.do === needs)) continue;
      const failure = await runHistory(history, start).catch((error) => error);
      if (failure instanceof Error && breach.test(failure.message)) caught = history;
      if (caught) break;
    }
    expect(caught).toBeDefined();
    await runHistory(caught);
  },
  1_000_000,
);

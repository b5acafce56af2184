import fc from 'fast-check';
import { flowHistories, hotfixHistories } from './histories/draw';
import { laneHistories, runLaneHistory } from './histories/lanes';
import { testMutants } from './histories/mutants';
import { runHistory } from './histories/run';

const hasStep =
  (isMeant: (action) => boolean) =>
  ({ steps }) =>
    steps.some((step) => isMeant(step.at(-2)));

const OF_WAVES = {
  'the pause of a wave': {
    module: 'engine/model/stops',
    breaks: 'Wave commands',
    says: /paused/,
    needs: hasStep((action) => action.do === 'pauseWave' && action.seconds > 5),
    mutate: () => ({ isWavePaused: () => false }),
  },
  'the pin of a wave': {
    module: 'engine/memory/pinned',
    breaks: 'Wave commands',
    says: /pinned/,
    needs: hasStep((action) => action.do === 'promote' && action.back > 0 && action.seconds > 5),
    mutate: () => ({ withPins: (snapshot) => snapshot }),
  },
  "the limit of a promotion to one wave's Applications": {
    module: 'engine/prepare/promotion',
    breaks: 'Wave commands',
    says: /nobody had asked/,
    needs: hasStep((action) => action.do === 'promote' && action.back > 0),
    mutate: ({ preparePromotion }) => ({
      preparePromotion: (output, snapshot, management, rollout, weight) =>
        preparePromotion(output, snapshot, management, rollout, (weight % 3) + 1),
    }),
  },
};

const OF_LANES = {
  'the pause of a lane': {
    module: 'engine/model/pause',
    breaks: 'Stop',
    needs: hasStep((action) => action.do === 'halt' && action.seconds > 5),
    mutate: () => ({ pauseOfLane: () => undefined }),
  },
  'the waves that a lane is expected to have': {
    module: 'engine/memory/waves',
    breaks: 'Content',
    needs: hasStep((action) => action.do === 'mistype' && action.seconds > 5),
    mutate: ({ withMemoryOfWaves }) => ({
      withMemoryOfWaves: (...args) =>
        withMemoryOfWaves(...args).map((wave) => ({ ...wave, empty: undefined, expected: undefined })),
    }),
  },
};

const IN_FLIGHT = {
  'the queue behind an older rollout': {
    module: 'engine/queue/order',
    breaks: 'Sequence',
    says: /overtaking/,
    mutate: () => ({ isDue: () => false }),
  },
  'the newest revisions, for a rollout that opens beside another': {
    module: 'engine/prepare/pin',
    breaks: 'Sequence',
    says: /goes back/,
    mutate: ({ requestedPins }) => ({
      requestedPins(request, basis, members) {
        const revisions = basis?.number === 2 && !basis.endedAt && basis.plan.members[0].released?.revisions;
        const stale =
          revisions && members[0].streams.map((stream, source) => ({ ...stream, revision: revisions[source] }));
        return stale || requestedPins(request, basis, members);
      },
    }),
  },
  "the release of a new Application's wave": {
    module: 'engine/catch-up/arrivals',
    breaks: 'Sequence',
    says: /had not released/,
    needs: hasStep((action) => action.do === 'addMember'),
    mutate: ({ arrivalsIn }) => ({
      arrivalsIn: (snapshot) =>
        arrivalsIn(snapshot).map((arrival) => ({
          ...arrival,
          revisions: snapshot.basis.plan.pins.map(({ revision }) => revision),
        })),
    }),
  },
};

const drawn = (histories) => () => fc.sample(histories, { numRuns: 1000, seed: 1 });

testMutants(OF_WAVES, { counterexamples: 'hotfixes.json', drawHistories: drawn(hotfixHistories), run: runHistory });
testMutants(OF_LANES, { counterexamples: 'lanes.json', drawHistories: drawn(laneHistories), run: runLaneHistory });
testMutants(IN_FLIGHT, { counterexamples: 'in-flight.json', drawHistories: drawn(flowHistories), run: runHistory });

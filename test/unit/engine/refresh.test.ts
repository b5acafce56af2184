import { trimApplication, type Member } from '../../../server/argocd/application/member';
import { REFRESH } from '../../../server/argocd/objects';
import { StepOutput } from '../../../server/engine/model/step-output';
import { carryOver, emptyTransient } from '../../../server/engine/model/transient';
import { confirmRefreshes, isFresh, requestRefresh } from '../../../server/engine/sync/refresh';

const HYDRATED = { phase: 'Hydrated', startedAt: 'noon', finishedAt: 'noon', drySHA: 'a1' };
const HYDRATING = { phase: 'Hydrating', startedAt: 'noon' };

describe.each([
  ['the branch that it syncs', {}],
  ['another branch', { hydrateTo: { targetBranch: 'next' } }],
])('a refresh of an Application that is hydrated to %s', (_, fields) => {
  function version(currentOperation: object, annotations: object, previous?: Member) {
    const sourceHydrator = { drySource: { repoURL: 'https://git.example.com/shop.git' }, ...fields };
    return trimApplication(
      {
        metadata: { name: 'dev', uid: 'dev', annotations },
        spec: { sourceHydrator },
        status: { sourceHydrator: { currentOperation } },
      },
      previous,
    );
  }

  /** Asks for a refresh, and shows the versions that follow it, none of which has the annotation. */
  function isConfirmedBy(...hydrations: object[]) {
    const before = version(HYDRATED, {});
    const asking = new StepOutput(emptyTransient(), 0, Infinity);
    requestRefresh(asking, before, 'now');
    const results = asking.actions.map((action) => ({ action, result: 'done' as const }));
    const asked = version(HYDRATED, { [REFRESH]: 'normal' }, before);
    const after = hydrations.reduce<Member>((previous, hydration) => version(hydration, {}, previous), asked);
    const output = new StepOutput(carryOver(asking.transient, results, '', 1), 1, Infinity);
    confirmRefreshes(output, { answersAtomically: true }, () => after);
    return isFresh(output, after);
  }

  test('is confirmed when a comparison removes the annotation', () => {
    expect(isConfirmedBy(HYDRATED)).toBe(true);
  });

  test('is not when the hydrator does, as before Argo CD 3.5', () => {
    expect(isConfirmedBy(HYDRATING)).toBe(false);
  });

  test('nor when that hydration has ended in the same second as the last', () => {
    expect(isConfirmedBy(HYDRATING, HYDRATED)).toBe(false);
  });
});

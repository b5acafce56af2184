import { hydrationOf } from '../../../server/argocd/application/hydration';
import type { Application } from '../../../server/argocd/objects';

test.each([
  ['3.5', { lastComparedDryRevision: 'a1' }, 'hard'],
  ['an older one, which ignores hard', {}, 'normal'],
])('a hydration is asked of Argo CD %s', (_, fields, request) => {
  const application = {
    metadata: { name: 'dev' },
    spec: { sourceHydrator: { drySource: { repoURL: 'https://git.example.com/shop.git' } } },
    status: { sourceHydrator: { currentOperation: { phase: 'Hydrated', drySHA: 'a1' }, ...fields } },
  };
  expect(hydrationOf(application as Application).request).toBe(request);
});

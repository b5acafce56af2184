import { Router } from 'express';
import { COMMIT_KINDS, SERVICE_COMMIT_KINDS, type DemoState } from './controls';
import type { SimulatedEndpoints } from './endpoints';
import type { DemoFleet } from './fleet';

/** The routes behind the page's own buttons. */
export function controlApi(fleet: DemoFleet, endpoints: SimulatedEndpoints): Router {
  const state = (): DemoState => ({
    drainable: fleet.drainable(),
    addable: fleet.addable(),
    isStagingBroken: fleet.isStagingBroken(),
    chat: endpoints.lastTold?.text,
  });
  const router = Router()
    .get('/state', (_request, response) => response.json(state()))
    .get('/chat', (_request, response) => response.json(endpoints.told.toReversed()))
    .post('/platform-commit', (_request, response) => response.json({ revision: fleet.pushToPlatform() }))
    .post('/add-cluster', async (_request, response) => {
      await fleet.addCluster();
      response.json(state());
    })
    .post('/drift', (_request, response) => response.json({ application: fleet.drift() }));
  for (const kind of COMMIT_KINDS) {
    router.post(`/${kind}`, (_request, response) => response.json({ revision: fleet.push(kind) }));
  }
  for (const kind of SERVICE_COMMIT_KINDS) {
    router.post(`/${kind}`, (_request, response) => response.json({ revisions: fleet.pushToServices(kind) }));
  }
  for (const verb of ['drain', 'restore']) {
    router.post(`/${verb}`, async (_request, response) => {
      await fleet.setDrained(verb === 'drain');
      response.json(state());
    });
  }
  for (const verb of ['break', 'mend']) {
    router.post(`/${verb}`, (_request, response) => {
      fleet.setStagingBroken(verb === 'break');
      response.json(state());
    });
  }
  return router;
}

import { startBackend } from '../../../server/api/backend';
import { Standing } from '../../../server/api/access/standing';
import { revisionsOf } from '../../../server/api/routes/revisions';
import { SetLister } from '../../../server/api/routes/set-list';
import { whereabouts } from '../../../server/client/whereabouts/whereabouts';
import { createSimulatedWorld } from '../../support/simulated/world';

const ADMIN = { may: () => true, ignoresGroups: false, caller: { id: 'admin' } };

export type SeenWorld = Awaited<ReturnType<typeof createSeenWorld>>;

/** The simulator, with the list of sets and the search for a commit as an administrator gets them. */
export async function createSeenWorld() {
  let controller, lister;
  const world = await createSimulatedWorld({
    start(options) {
      controller = startBackend(options);
      lister = new SetLister(controller);
      return controller;
    },
  });

  async function facts(lane?: string) {
    const set = { namespace: 'argocd', name: 'fleet', lane };
    const view = controller.view(set);
    const standing = new Standing(ADMIN, view, controller.members(set));
    const { streams } = await revisionsOf({ controller }, set, standing, {});
    return { compared: streams, view, history: await controller.history(set) };
  }

  return {
    ...world,
    facts,
    where: async (revision: string, lane?: string) => whereabouts({ revision }, await facts(lane)),
    list: (query = {}) => lister.list(ADMIN, query),
    /** Without what an earlier poll has left in the cache. */
    listAfresh: () => new SetLister(controller).list(ADMIN, {}),
  };
}

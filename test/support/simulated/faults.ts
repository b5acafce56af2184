import type { SimulatedArgoCd } from '../../../server/demo/argocd/argocd';
import type { Pace } from '../../../server/demo/argocd/context';
import type { Kind } from '../../../server/kube/cluster';
import type { Match, Network, NetworkSettings } from './network';

export type Faults = ReturnType<typeof faultsOf>;

/** What can be made to go wrong in the simulated world alone. Times are milliseconds. */
export function faultsOf(argocd: SimulatedArgoCd, network: Network, isBackendUp: () => boolean) {
  return {
    pace: (pace: Partial<Pace>) => void Object.assign(argocd.pace, pace),
    /** The order in which the set controller writes Applications. */
    patchOrder: (applications: string[]) => void (argocd.sets.order = applications),
    /** In one set, or in all. */
    generatorError: (message: string | undefined, set?: string) => argocd.sets.failGenerators(message, set),
    /** The set's controller begins no pass of this set until the returned function is called. */
    stallGenerators: (set: string) => argocd.sets.stall(set),
    /** Argo CD misses the next request on this Application until something else happens to it. */
    overlook: (application: string) => argocd.overlook(application),
    /** As `poll`, without waiting for the comparison. */
    beginPoll: (application: string) => void argocd.refresh(application),
    /** Argo CD answers refreshes of this Application, and fails to write its status. */
    loseStatus: (application: string, isLost = true) => argocd.loseStatus(application, isLost),

    network: (settings: Partial<NetworkSettings>) => network.configure(settings),
    /** The backend gets no event until the returned function is called; with `{relist: true}`, only a new list. */
    holdWatch: (kind: Kind) => network.hold(kind),
    relist: (kind: Kind) => network.relist(kind),
    /** The next writes land, and the backend is told that the connection broke. */
    loseReplies: (count: number, match?: Match) => network.trap('lose', count, match),
    failRequests: (count: number, match?: Match) => network.trap('fail', count, match),
    /** The backend dies as it is about to send the next matching write, or as soon as that has landed. */
    crashBefore: (match?: Match) => network.trap('crashBefore', 1, match),
    crashAfter: (match?: Match) => network.trap('crashAfter', 1, match),
    /** Calls off the lost replies, failures and crashes that are still to come. */
    disarm: () => network.clearTraps(),
    isBackendUp,
  };
}

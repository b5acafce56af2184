import type { Cluster, Ref } from '../cluster/cluster';
import type { Clock } from '../runtime/clock';
import type { Logger } from '../runtime/logger';
import type { SetView } from '../view/view';

export interface ControllerOptions {
  cluster: Cluster;
  clock: Clock;
  log: Logger;
  /** Where the AppProjects are. */
  argocdNamespace: string;
  /** Where the sets and their Applications are. */
  namespaces: string[];
}

export interface Controller {
  /** Whether every watch has listed and is up. Nothing is decided otherwise. */
  isReady(): boolean;
  /** Undefined if there is no such set. */
  view(set: Ref): SetView | undefined;
  /** The name of the set that generated an Application. */
  ownerOf(application: Ref): string | undefined;
  /** Sends nothing more, and resolves once the requests under way have ended. */
  stop(): Promise<void>;
}

export declare function startController(options: ControllerOptions): Controller;

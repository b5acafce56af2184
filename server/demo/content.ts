/** What one directory of a repository holds at one commit. It stands for a Deployment and a few things beside it. */
export interface Content {
  /** The Deployment's image tag. */
  version: string;
  /** What becomes of the Deployment once it is applied. By default it turns Progressing, then Healthy. */
  fate?: 'degrades' | 'hangs';
  /** A PostSync hook. As in Argo CD, a change to it alone makes nothing OutOfSync. */
  hook?: 'passes' | 'fails' | 'failsOnce' | 'hangs';
  /** A PreSync hook, such as a migration. Nothing is applied unless it passes. */
  preSync?: 'passes' | 'fails';
  /** There is no Deployment, so with a hook and no more the Application is always Synced. */
  withoutDeployment?: boolean;
  /** A Job that is no hook. It is removed `ttl` seconds after it has ended. */
  job?: { outcome: 'passes' | 'fails'; ttl: number };
  /** A ConfigMap with `Prune=false`. Taking it away leaves the Application OutOfSync for good. */
  kept?: boolean;
  /** A ConfigMap with `Prune=confirm`. Once it is taken away, every whole sync waits for a person. */
  guarded?: boolean;
  /** A CRD, and resources of its kind in two sync-waves. */
  custom?: boolean;
  /** A ConfigMap beside the Deployment. Taking it away leaves something to prune. */
  extra?: boolean;
  /**
   * `unrenderable`: rendering fails. `empty`: nothing is rendered. `unappliable`: the API server refuses a resource.
   * `mutated`: a resource still differs after every sync.
   */
  flaw?: 'unrenderable' | 'empty' | 'unappliable' | 'mutated';
}

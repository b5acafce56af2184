/** What one directory of a repository holds at one commit. It stands for a Deployment and a few things beside it. */
export interface Content {
  /** The Deployment's image tag. */
  version: string;
  /** What becomes of the Deployment once it is applied. By default it turns Progressing, then Healthy. */
  fate?: 'degrades' | 'hangs';
  /** A PostSync hook. As in Argo CD, a change to it alone makes nothing OutOfSync. */
  hook?: 'passes' | 'fails' | 'failsOnce' | 'hangs';
  /** A ConfigMap beside the Deployment. Taking it away leaves something to prune. */
  extra?: boolean;
  /**
   * `unrenderable`: rendering fails. `empty`: nothing is rendered. `unappliable`: the API server refuses a resource.
   * `mutated`: a resource still differs after every sync.
   */
  flaw?: 'unrenderable' | 'empty' | 'unappliable' | 'mutated';
}

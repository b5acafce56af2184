import type { TroubleKind } from './trouble';

/** Text between backticks is drawn as code. */
export interface Advice {
  title: string;
  fix: string;
  example?: string;
  /** It is likely to pass by itself. */
  passing?: boolean;
}

const EXTENSION_CONFIG = `extension.config.waves: |
  services:
    - url: http://argocd-waves:8090
      headers:
        - name: Waves-Proxy-Secret
          value: $argocd-waves:proxy-secret`;

const PROXY_NEEDS =
  'It needs an Application whose project exists and permits its destination, and whose cluster is known. The log of argocd-server has the cause, under `unauthorized extension request`.';

export const ADVICE: Record<TroubleKind, Advice> = {
  'no-applications': {
    title: 'This ApplicationSet has no Applications yet',
    fix: 'Until it has, its waves are shown only to those who may read its parent, an Application of its group, or all of its template’s project, and Argo CD lets the tab ask only on behalf of some Application. If none is generated, check the set’s generators and conditions.',
    passing: true,
  },
  'no-readable-application': {
    title: 'You may not read any Application of this set',
    fix: 'Ask an administrator for `get` on at least one of them, in `policy.csv` of `argocd-rbac-cm`:',
    example: 'p, <your role>, applications, get, <project>/*, allow',
  },
  'set-not-visible': {
    title: 'There is no such ApplicationSet, or you may not see it',
    fix: 'Check the link. To see a set, you need `get` on one of its Applications.',
  },
  'nothing-readable': {
    title: 'There is no Application that you may read',
    fix: 'Argo CD lets the sets be listed only on behalf of one. If there are some, ask an administrator for `get` on them, in `policy.csv` of `argocd-rbac-cm`:',
    example: 'p, <your role>, applications, get, <project>/*, allow',
  },
  'every-application-refused': {
    title: 'Argo CD’s proxy refuses the Applications that you may read',
    fix: PROXY_NEEDS,
  },
  'no-invoke': {
    title: 'You may not invoke the Waves extension',
    fix: 'Argo CD gives this permission to nobody by default, not even to admins. Add it to `policy.csv` in `argocd-rbac-cm`:',
    example: 'p, <your role>, extensions, invoke, waves, allow',
  },
  'application-refused': {
    title: 'Argo CD’s proxy refuses this set’s Applications',
    fix: PROXY_NEEDS,
  },
  'not-served': {
    title: 'The Waves backend does not serve this set',
    fix: 'It knows none of these Applications as the set’s. Add the set’s namespace to the backend’s `--namespaces`, and give its Role the same reach.',
  },
  'signed-out': {
    title: 'You are not logged in to Argo CD',
    fix: 'Log in again. Argo CD lets no anonymous user reach an extension’s backend.',
  },
  'proxy-off': {
    title: 'Argo CD’s extension proxy is off',
    fix: 'Turn it on in `argocd-cmd-params-cm`, then restart argocd-server:',
    example: 'server.enable.proxy.extension: "true"',
  },
  'not-configured': {
    title: 'Argo CD does not know where the Waves backend is',
    fix: 'Add it to `argocd-cm`. If it is there already, the log of argocd-server says what is wrong with it.',
    example: EXTENSION_CONFIG,
  },
  'wrong-secret': {
    title: 'The Waves backend refuses Argo CD’s secret',
    fix: 'The `Waves-Proxy-Secret` header in `extension.config.waves` of `argocd-cm` must equal the backend’s `--proxy-secret-file`. Check that the Secret it names has that key and the label `app.kubernetes.io/part-of=argocd`, and restart argocd-server after changing it.',
  },
  'too-old': {
    title: 'This Argo CD is too old for Waves',
    fix: 'Upgrade it to 3.2 or later. Before that, its proxy does not tell the backend who you are, so your permissions cannot be applied.',
  },
  'identity-refused': {
    title: 'The Waves backend cannot tell who you are',
    fix: 'argocd-server must send `Argocd-User-Id` and `Argocd-Username`, once each. Check that it does not run with `--disable-auth`, and that nothing between it and the backend changes headers.',
  },
  'policy-unreadable': {
    title: 'The Waves backend cannot read Argo CD’s RBAC policy',
    fix: 'It refuses everyone until it can. Check that `argocd-rbac-cm` is in its `--argocd-namespace`, that its Role lets it read that ConfigMap, and that the policy is valid.',
  },
  'permission-denied': {
    title: 'Argo CD’s RBAC policy does not allow this',
    fix: 'Ask an administrator. If your permissions come from a group, the backend counts them only when `argocd-rbac-cm` has:',
    example: "scopes: '[groups, iss]'",
  },
  'outcome-unknown': {
    title: 'The Waves backend cannot tell whether the action was recorded',
    fix: 'If it was, the history has it. Sending it again does no harm.',
    passing: true,
  },
  refused: {
    title: 'The Waves backend refused the request',
    fix: 'Nothing was changed.',
  },
  'backend-down': {
    title: 'The Waves backend does not answer',
    fix: 'Check that `argocd-waves serve` is running, and that argocd-server can reach the `url` in `extension.config.waves` of `argocd-cm`. No wave advances while the backend is down.',
  },
  'not-ready': {
    title: 'The Waves backend is not ready',
    fix: 'It is starting, or cannot reach the Kubernetes API. If this lasts, its log has the cause.',
    passing: true,
  },
  'set-not-found': {
    title: 'The Waves backend does not see this ApplicationSet',
    fix: 'It must exist in Argo CD’s own cluster, in one of the backend’s `--namespaces`.',
  },
  unreachable: {
    title: 'Argo CD cannot be reached',
    fix: 'Check your connection. The tab keeps trying.',
    passing: true,
  },
  slow: {
    title: 'The answer is late',
    fix: 'Argo CD or the Waves backend is slow. The tab keeps trying.',
    passing: true,
  },
  unexpected: {
    title: 'The tab got an answer that it does not understand',
    fix: 'Check the logs of argocd-server and of the backend, and that the tab and the backend are of one version.',
  },
};

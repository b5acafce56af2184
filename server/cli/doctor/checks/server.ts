import { ADVICE } from '../../../client/advice';
import { tooOld } from '../../../client/argo';
import { Trouble, type TroubleKind } from '../../../client/trouble';
import { SETTINGS_CONFIG_MAP } from '../../../argocd/project/global-projects';
import { faultOf } from '../../remote/fault';
import { fault, warning, type Check, type Remark } from './check';
import { configMapData, ifKnown, known, Unread, type Facts } from './facts';
import { installerOf, restartServer } from './fixes';
import { findServer } from './workloads';

export const VERSION: Check = {
  name: 'version',
  rules: [version],
  passed: (facts) => `Argo CD is ${versionOf(facts)}.`,
};

export const TAB: Check = {
  name: 'tab',
  rules: [tab],
  passed: () => 'argocd-server serves the tab.',
};

export const REQUEST: Check = {
  name: 'request',
  rules: [request],
  passed: ({ request }) => {
    const sets = 'sets' in request ? request.sets : 0;
    return `The backend answers through Argo CD, with ${sets} managed set${sets === 1 ? '' : 's'} that you may see.`;
  },
};

/** Without a login, the image's tag is the next best thing. Red Hat's images have versions of their own. */
function versionOf(facts: Facts): string {
  const image = ifKnown(facts.deployments) && findServer(facts)?.container.image;
  const tag = /(?:^|\/)argocd:(v\d+\.\d+\.\d+)/.exec(image ?? '')?.[1];
  return ifKnown(facts.version) ?? tag ?? known(facts.version);
}

function* version(facts: Facts): Iterable<Remark> {
  const found = versionOf(facts);
  if (tooOld(found)) yield fault(`Argo CD ${found} is too old.`, ADVICE['too-old'].fix);
  if (!/^v?3\.2\.[01]\b/.test(found)) return;
  if (!/enableUserInfoGroups["']?:\s*true/.test(configMapData(facts, SETTINGS_CONFIG_MAP)?.['oidc.config'] ?? ''))
    return;
  yield warning(
    `The proxy of Argo CD ${found} leaves out the groups that come from UserInfo, so rights through them do not count.`,
    'Upgrade to 3.2.2 or later.',
  );
}

/** The arguments with which extension/index.tsx registers the tab, however they are minified. */
const REGISTRATION = /["']ApplicationSet["'],\s*["']WAVES["']/g;

const DELIVERIES = {
  kubectl: 'Patch argocd-server with manifests/components/argocd/argocd-server.yaml, with your image in it.',
  helm: "Add the server block of manifests/examples/argo-helm-values.yaml to the argo-cd chart's values.",
  operator: 'Add the server block of manifests/examples/openshift-gitops.yaml to your ArgoCD resource.',
};

function* tab(facts: Facts): Iterable<Remark> {
  const server = ifKnown(facts.deployments) && findServer(facts);
  const isDelivered = server?.container.volumeMounts?.some(
    ({ name, mountPath }) =>
      /^\/tmp\/extensions(\/|$)/.test(mountPath) ||
      (/^\/tmp\/?$/.test(mountPath) &&
        server.deployment.spec?.template.spec?.initContainers?.some(({ volumeMounts }) =>
          volumeMounts?.some((mount) => mount.name === name),
        )),
  );
  const deliver = DELIVERIES[installerOf(server?.deployment.metadata)];
  if (server && !isDelivered && facts.extensions instanceof Unread) {
    yield fault("Nothing puts the tab into argocd-server's /tmp/extensions.", deliver);
    return;
  }
  const copies = known(facts.extensions).match(REGISTRATION)?.length ?? 0;
  if (copies === 0) {
    const hint = isDelivered
      ? ' If that is done, see that the new pods have started. Argo CD skips symbolic links.'
      : '';
    yield fault('argocd-server does not serve the tab.', deliver + hint);
  } else if (copies > 1) {
    yield warning(`argocd-server serves the tab ${copies} times, so it shows as often.`, 'Deliver it in one way only.');
  }
}

/** These say more about the login than about the installation. */
const UNTRIED: Partial<Record<TroubleKind, [message: string, fix: string]>> = {
  'nothing-readable': [
    'Argo CD passes a request on only on behalf of an Application, and there is none that you may get.',
    'Run this again when there is one, or log in as someone who may get one.',
  ],
  'every-application-refused': [
    `${ADVICE['every-application-refused'].title}.`,
    ADVICE['every-application-refused'].fix,
  ],
  'no-invoke': [
    'Your login may not invoke the extension.',
    'Log in as someone who may, or add this to policy.csv:\np, <your role>, extensions, invoke, waves, allow',
  ],
};

function* request(facts: Facts): Iterable<Remark> {
  const trouble = known(facts.request);
  if (!(trouble instanceof Trouble)) return;
  const { kind, detail } = trouble;
  const untried = UNTRIED[kind];
  if (untried) throw new Unread(...untried);
  if (kind === 'unreachable' || kind === 'signed-out') throw new Unread(faultOf(trouble).message);
  const { title, fix, example } = ADVICE[kind];
  if (kind === 'wrong-secret') {
    yield fault(
      `${title}.`,
      `If the check of the secret has passed, argocd-server still sends an old one:\n${restartServer(facts)}`,
    );
  } else if (kind === 'unexpected' || kind === 'slow') {
    // Whatever the url leads to may have echoed the secret's header, so only the status is quoted.
    const status = /^HTTP \d+/.exec(detail ?? '')?.[0];
    yield fault(
      `No answer of the backend's came back${status ? `, but ${status}` : ''}.`,
      'Check the url in extension.config.waves, and the logs of argocd-server and the backend.',
    );
  } else {
    yield fault([`${title}.`, detail].filter(Boolean).join(' '), [fix, example].filter(Boolean).join('\n'));
  }
}

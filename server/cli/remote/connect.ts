import { findApplication } from '../../client/argo';
import { createClient, type Client } from '../../client/client';
import { pathOf, unexpected, type Send } from '../../client/http';
import { generatedBy, ownerOf, type Target } from '../../client/target';
import type { HostObject } from '../../contract/argocd-ui';
import { objectIn } from '../../contract/json';
import { Fault } from './fault';
import type { Settings } from './settings';

/** `[namespace/]name`, as it was typed. */
export interface Named {
  namespace?: string;
  name: string;
}

/** Goes the way from the token to the set a step at a time, so that a fault is named where it lies. */
export async function connect(send: Send, settings: Settings, set: Named, via?: Named): Promise<Client> {
  const argocdNamespace = await greet(send, settings);
  const namespace = set.namespace ?? argocdNamespace;
  const target: Target = { namespace, name: set.name, generated: [] };
  if (via) {
    target.onPage = await findApplication(send, via.namespace ?? namespace, via.name);
    if (!target.onPage) {
      const name = `${via.namespace ?? namespace}/${via.name}`;
      throw new Fault('application-not-found', `--via names ${name}, which does not exist or which you may not get.`);
    }
  } else {
    target.generated = await findMembers(send, target);
  }
  return createClient(
    () => target,
    () => send,
  );
}

/** Returns Argo CD's own namespace. */
export async function greet(send: Send, { base, token }: Settings): Promise<string> {
  const answer = await send(pathOf(['api', 'v1', 'session', 'userinfo']));
  if (answer.status >= 500 || answer.status === 429) {
    const message = `${base.href} answers HTTP ${answer.status}. Check that argocd-server is running behind it.`;
    throw new Fault('unreachable', message, { passing: true });
  }
  const isArgocd = answer.json !== undefined && (answer.status === 200 || 'code' in answer.json);
  if (!isArgocd) {
    const isGuarded = answer.status === 401 || answer.status === 403;
    const fix = isGuarded
      ? 'If a gateway guards it, give that its own credentials with --header.'
      : 'Check the server, and --root-path, which must be what argocd-server has as its --rootpath.';
    throw new Fault('not-argocd', `There is no Argo CD API at ${base.href} (HTTP ${answer.status}). ${fix}`);
  }
  if ((answer.json as { loggedIn?: boolean }).loggedIn !== true) {
    const message = `Argo CD does not accept the token from ${token.from}. ${whyRefused(token.value)}`;
    throw new Fault('signed-out', `${message} Get another with \`argocd login\` or \`argocd account generate-token\`.`);
  }
  const settings = await send(pathOf(['api', 'v1', 'settings']));
  const { controllerNamespace } = (settings.json ?? {}) as { controllerNamespace?: string };
  if (!controllerNamespace) throw unexpected(settings);
  return controllerNamespace;
}

function whyRefused(token: string): string {
  const claims: { exp?: number } | undefined = objectIn(Buffer.from(token.split('.')[1] ?? '', 'base64url').toString());
  if (!claims) return 'It is not a whole token.';
  const expiry = new Date((claims.exp ?? NaN) * 1000);
  if (expiry.getTime() < Date.now()) return `It expired at ${expiry.toISOString()}.`;
  return 'It was revoked, its account is disabled, or it is for another Argo CD.';
}

async function findMembers(send: Send, { namespace, name }: Target): Promise<string[]> {
  const answer = await send(pathOf(['api', 'v1', 'applicationsets', name], { appsetNamespace: namespace }));
  const { message = '' } = (answer.json ?? {}) as { message?: string };
  if (answer.status === 200 && answer.json) return generatedBy(answer.json as HostObject);
  if (/^namespace '.*' is not permitted/.test(message)) {
    const fix = 'Check it, or add it to application.namespaces in argocd-cmd-params-cm.';
    throw new Fault('set-not-found', `Argo CD does not serve the namespace ${namespace}. ${fix}`);
  }
  if (answer.status === 404 || message.endsWith('not found')) {
    const fix = '`argocd appset list` shows the sets. One in another namespace is NAMESPACE/NAME.';
    throw new Fault('set-not-found', `Argo CD has no ApplicationSet ${namespace}/${name}. ${fix}`);
  }
  if (answer.status !== 403) throw unexpected(answer);

  // A project's token seldom may get the set. Only whole Applications show their owner.
  const list = await send(pathOf(['api', 'v1', 'applications'], { appNamespace: namespace }));
  if (list.status !== 200 || !list.json) throw unexpected(list);
  const members = ((list.json as { items?: HostObject[] | null }).items ?? []).filter(
    (application) => ownerOf(application)?.name === name,
  );
  if (members.length > 0) return members.map(({ metadata }) => metadata.name);
  throw new Fault(
    'no-readable-application',
    `You may get neither the ApplicationSet ${namespace}/${name} nor any Application of it. Check the name, or ask an administrator for this in policy.csv of argocd-rbac-cm:`,
    { example: 'p, <your role>, applications, get, <project>/*, allow' },
  );
}

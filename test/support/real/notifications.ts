import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { parse } from 'yaml';
import { TRIGGERS, type Announcement } from '../world';
import { type Argocd, NAMESPACE } from './argocd';

/** Argo CD's notifications controller, with its catalogue's triggers, sending all that they announce to loopback. */
export async function startNotifications(argocd: Argocd) {
  const triggers = readTriggers();
  const announced: Announcement[] = [];
  const server = createServer(async (request, response) => {
    announced.push(JSON.parse((await request.setEncoding('utf8').toArray()).join('')));
    response.end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const data = {
    'service.webhook.tests': JSON.stringify({ url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` }),
    subscriptions: JSON.stringify([{ recipients: ['tests'], triggers: TRIGGERS }]),
  };
  for (const [trigger, text] of triggers) {
    const body = JSON.stringify({
      trigger,
      application: '{{ .app.metadata.name }}',
      revision: '{{ .app.status.operationState.syncResult.revision }}',
    });
    data[`trigger.${trigger}`] = text;
    for (const template of parse(text).flatMap(({ send }) => send)) {
      data[`template.${template}`] = JSON.stringify({ webhook: { tests: { method: 'POST', body } } });
    }
  }
  const core = `/api/v1/namespaces/${NAMESPACE}`;
  const { must } = argocd.controlPlane;
  await must('POST', `${core}/configmaps`, { metadata: { name: 'argocd-notifications-cm' }, data });
  await must('POST', `${core}/secrets`, { metadata: { name: 'argocd-notifications-secret' } });
  await argocd.startComponent('argocd-notifications');

  return {
    announced,
    async stop() {
      await argocd.stopComponent('argocd-notifications');
      server.close().closeAllConnections();
      await must('DELETE', `${core}/configmaps/argocd-notifications-cm`);
      await must('DELETE', `${core}/secrets/argocd-notifications-secret`);
    },
  };
}

function readTriggers(): [name: string, text: string][] {
  const file = process.env.ARGOCD_NOTIFICATIONS_CATALOG;
  if (!file) {
    throw new Error(
      "These tests need Argo CD's own triggers. Set ARGOCD_NOTIFICATIONS_CATALOG to a copy of its notifications_catalog/install.yaml.",
    );
  }
  const { data } = parse(readFileSync(file, 'utf8'));
  return TRIGGERS.map((name) => {
    if (!data?.[`trigger.${name}`]) throw new Error(`${file} has no trigger ${name}.`);
    return [name, data[`trigger.${name}`]];
  });
}

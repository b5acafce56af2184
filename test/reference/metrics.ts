import type { Registry } from 'prom-client';
import { Metrics } from '../../server/telemetry/metrics';
import { code, page, table } from './markdown';

/** What prom-client's metrics have, beyond what its types declare. */
interface Registered {
  name: string;
  help: string;
  type: string;
  labelNames: string[];
}

const NOTES = `- \`set_since\` is when the present wave began, or the rollout ended. For a state outside a rollout, such as \`Invalid\`, it
  is when this replica first showed it. Its labels are the [phase](api.md#phase) and the [reason code](reasons.md).
- A rollout's \`outcome\` is its final phase. A rollback counts as \`RolledBack\` or \`Failed\`.
- A check's \`outcome\` is [its answer](endpoints.md#answers): \`pass\`, \`fail\`, \`pending\` or \`error\`.
- A notification's \`outcome\` is \`delivered\`, \`failed\` if the endpoint refused it, or \`dropped\` if it [waited too long](endpoints.md#delivery).
- The sets of a group each show the group's pauses, pins and waiting notifications, and their own holds.
- From Kubernetes, 404 and 409 are usual. A request that a follower passes to the leader counts on both.`;

export function metricsPage(): string {
  // A scrape would not show the labels of a metric that has no series yet.
  const registry: Registry = new Metrics()['registry'];
  const ours = (registry.getMetricsAsArray() as unknown as Registered[])
    .filter(({ name }) => name.startsWith('argocd_waves_'))
    .sort((one, other) => (one.name < other.name ? -1 : 1));

  return page('Metrics', "the metrics' help texts", [
    `\`/metrics\` on the metrics port has these, and Node.js's process metrics. Only the leader reports on sets, so sum over the
replicas. [Run the backend](../operations.md#monitor-it) sets up scraping and alerts.`,
    table(
      ['Metric', 'Type', 'Labels', 'Meaning'],
      ours.map(({ name, type, labelNames, help }) => [code(name), type, labelNames.map(code).join(', '), help]),
    ),
    NOTES,
  ]);
}

import type { ReasonView, RolloutView, StreamView, WaveView } from '../../server/contract/set-view';

/** Shortens a commit or a digest, and leaves a tag or a chart version as it is. */
export function shortRevision(revision: string): string {
  return /^(?:sha256:)?[0-9a-f]{7}(?=[0-9a-f]{33}$|[0-9a-f]{57}$)/.exec(revision)?.[0] ?? revision;
}

export function revisionsOf(rollout: RolloutView | undefined): string {
  return rollout?.pins.map(({ revision }) => shortRevision(revision)).join(', ') || 'the same revisions';
}

function repositoryName(url: string): string {
  return (
    url
      .replace(/(\.git)?\/?$/, '')
      .split(/[/:]/)
      .pop() ?? url
  );
}

export function clusterName(nameOrServer: string): string {
  return nameOrServer === 'https://kubernetes.default.svc' ? 'in-cluster' : nameOrServer.replace(/^https:\/\//, '');
}

/** The two largest units. The browser's clock may be behind the backend's, so it never goes below zero. */
export function duration(milliseconds: number): string {
  const seconds = Math.max(0, Math.floor(milliseconds / 1000));
  const minutes = Math.floor(seconds / 60);
  const hours = Math.floor(minutes / 60);
  if (minutes === 0) return `${seconds}s`;
  if (hours === 0) return `${minutes}m ${seconds % 60}s`;
  if (hours < 24) return `${hours}h ${minutes % 60}m`;
  return `${Math.floor(hours / 24)}d ${hours % 24}h`;
}

const NUMBERS = new Intl.NumberFormat('en-US');

export function count(amount: number): string {
  return NUMBERS.format(amount);
}

export function plural(amount: number, noun: string): string {
  return `${count(amount)} ${noun}${amount === 1 ? '' : 's'}`;
}

/** In the reader's time zone. */
export function moment(timestamp: string): string {
  const parts = { month: 'short', day: 'numeric', hour: '2-digit', minute: '2-digit', second: '2-digit' } as const;
  return new Date(timestamp).toLocaleString('en-US', { ...parts, hourCycle: 'h23' });
}

export function streamName({ repoURL, chart, targetRevision }: StreamView): string {
  return `${chart ?? repositoryName(repoURL)} @ ${targetRevision || 'HEAD'}`;
}

export function pace({ maxParallel, waitFor }: Pick<WaveView, 'maxParallel' | 'waitFor'>, size: number): string {
  return `${maxParallel < size ? `${count(maxParallel)} at a time` : 'All at once'}, until ${waitFor}`;
}

/** The backend writes times in UTC, and everything else in the tab is in the reader's zone. */
export function sentenceOf({ message }: ReasonView): string {
  return message.replace(/\b\d{4}-\d\d-\d\dT\d\d:\d\d(:\d\d(\.\d+)?)?Z/g, (time) =>
    Number.isNaN(Date.parse(time)) ? time : moment(time),
  );
}

export function shortRevisions(revisions: readonly string[]): string {
  return [...new Set(revisions)].map(shortRevision).join(', ');
}

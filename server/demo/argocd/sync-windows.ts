import type { Application, SyncWindow } from '../../argocd/objects';
import { nextStart, parseSchedule } from '../../argocd/project/cron';
import { milliseconds } from '../time';

/** Argo CD's verdict on sync windows. It is there to judge the backend's, and shares only the cron reader with it. */
export function windowsAllow(
  windows: readonly SyncWindow[],
  application: Application,
  now: number,
  manual: boolean,
): boolean {
  const own = windows.filter((window) => covers(window, application));
  const denying = own.filter((window) => window.kind === 'deny' && isActive(window, now));
  const allowing = own.filter((window) => window.kind === 'allow');
  const blocking = denying.length > 0 || allowing.some((window) => isActive(window, now)) ? denying : allowing;
  return blocking.every((window) => manual && window.manualSync);
}

function covers(window: SyncWindow, { metadata, spec }: Application): boolean {
  const { server, name, namespace } = spec?.destination ?? {};
  const tests: [string[] | undefined, (string | undefined)[]][] = [
    [window.applications, [metadata.name]],
    [window.clusters, [server, name]],
    [window.namespaces, [namespace]],
  ];
  const verdicts = tests
    .filter(([patterns]) => patterns?.length)
    .map(([patterns = [], texts]) => patterns.some((pattern) => texts.some((text) => text && globs(pattern, text))));
  return verdicts.includes(true) && !(window.andOperator && verdicts.includes(false));
}

/** Only `*` is special. */
export function globs(pattern: string, text: string): boolean {
  const parts = pattern.split('*').map((part) => part.replace(/\W/g, '\\$&'));
  return new RegExp(`^${parts.join('.*')}$`).test(text);
}

function isActive({ schedule = '', duration = '', timeZone = 'UTC' }: SyncWindow, now: number): boolean {
  const parsed = parseSchedule(`TZ=${timeZone} ${schedule}`);
  const start = parsed && nextStart(parsed, now - milliseconds(duration));
  return start !== undefined && start < now;
}

import type { Endpoints } from './endpoints';

/** Those that may be used, and no trace of the others. It is for one moment, and hears of no change. */
export function confine(endpoints: Endpoints, mayUse: (endpoint: string) => boolean): Endpoints {
  return {
    names: new Set([...endpoints.names].filter(mayUse)),
    ask: (request) => endpoints.ask(request),
    tell: (endpoint, notification) => endpoints.tell(endpoint, notification),
    subjectOf: async (repoURL, commit) => endpoints.subjectOf?.(repoURL, commit, mayUse),
  };
}

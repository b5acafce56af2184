import * as React from 'react';
import { Prose } from './notice';

const EXAMPLE = `metadata:
  annotations:
    argocd-waves.io/syncset: |
      - matches: .*-dev
        weight: 1
      - matches: .*-prod
        weight: 2
        maxParallel: 25%`;

export function HowTo(): React.ReactElement {
  return (
    <section className="waves-box waves-how-to" aria-label="Sync this set in waves">
      <h3>Sync this set in waves</h3>
      <Prose text="Annotate the ApplicationSet in Git. Each pattern must match a whole Application name, and the lowest weight goes first." />
      <pre>{EXAMPLE}</pre>
      <Prose text="Auto-sync ignores any order, so set `automated.enabled: false` in the template’s `syncPolicy`. To see the waves before anything is synced, add the annotation `argocd-waves.io/policy` with `mode: observe`." />
    </section>
  );
}

import * as React from 'react';

const FIELDS: [example: string, meaning: string][] = [
  ['matches: .*-dev', 'Rule: a pattern for the whole name.'],
  ['selector: env=prod', 'Rule: a label selector.'],
  ['weight: 2', 'Rule: the lowest goes first.'],
  ['name: canary', 'Rule: what its wave is called.'],
  ['approval: true', 'Either: a person lets the wave start.'],
  ['maxParallel: 25%', 'Either: how many sync at a time.'],
  ['waitFor: healthy', 'Either: or synced, or applied.'],
  ['timeout: 30m', 'Either: for each Application.'],
  ['mode: auto', 'Policy: or manual, or observe.'],
  ['unmatched: never', 'Policy: or a weight, for what no rule takes.'],
];

export function FieldGuide(): React.ReactElement {
  return (
    <details className="waves-guide">
      <summary>Common fields</summary>
      <dl className="waves-pairs">
        {FIELDS.map(([example, meaning]) => (
          <React.Fragment key={example}>
            <dt>
              <code>{example}</code>
            </dt>
            <dd>{meaning}</dd>
          </React.Fragment>
        ))}
      </dl>
    </details>
  );
}

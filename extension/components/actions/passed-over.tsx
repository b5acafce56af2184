import * as React from 'react';

export function PassedOver({ lines }: { lines: string[] }): React.ReactElement {
  if (lines.length === 0) return <p>It passes over no wave and no gate.</p>;
  return (
    <div className="waves-why waves-tone--warning">
      <p className="waves-subhead">It passes over</p>
      <ul className="waves-bullets" aria-label="It passes over">
        {lines.map((line) => (
          <li key={line}>{line}</li>
        ))}
      </ul>
    </div>
  );
}

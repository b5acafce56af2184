import * as React from 'react';
import type { DeedView, PastRolloutView } from '../../../server/contract/history';
import { useNow } from '../../hooks/use-now';
import { duration } from '../../present/format';
import { timelineOf, type Span } from '../../present/history/timeline';
import { titleOf } from '../../present/rollback';
import { Icon } from '../icon';

/** A table whose middle column is the picture, so that it reads aloud as well as it looks. */
export function Timeline({ rollout, deeds }: { rollout: PastRolloutView; deeds: DeedView[] }): React.ReactElement {
  const { tracks, length } = timelineOf(rollout, deeds, useNow());
  const share = (time: number): string => `${(100 * time) / (length || 1)}%`;
  const place = ({ from, to }: Span): React.CSSProperties => ({ left: share(from), width: share(to - from) });
  return (
    <table className="waves-timeline" aria-label={`Timeline of ${titleOf(rollout).toLowerCase()}`}>
      <thead>
        <tr>
          <th scope="col">Wave</th>
          <td aria-hidden>
            <div className="waves-line">
              <span>0s</span>
              <span>{duration(length / 2)}</span>
              <span>{duration(length)}</span>
            </div>
          </td>
          <th scope="col">Outcome</th>
        </tr>
      </thead>
      <tbody>
        {tracks.map(({ name, mark, span, wait }, index) => (
          <tr key={index}>
            <th scope="row" className="waves-clip" title={name}>
              {name}
            </th>
            <td aria-hidden>
              <div className={`waves-track waves-tone--${mark.tone}`}>
                {span && <span style={place(span)} />}
                {wait && <span className="waves-track-wait" style={place(wait)} title="Before its approval" />}
              </div>
            </td>
            <td>
              <Icon shape={mark.shape} tone={mark.tone} /> {mark.label}
              {span && `, ${duration(span.to - span.from)}`}
              {wait && <span className="waves-muted"> ({duration(wait.to - wait.from)} to approve)</span>}
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

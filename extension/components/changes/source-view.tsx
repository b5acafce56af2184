import * as React from 'react';
import type { SourceChange } from '../../../server/client/changes/changes';
import { authorName } from '../../../server/client/changes/words';
import { count, moment, shortRevision, streamName } from '../../present/format';
import { Revision } from '../revision';
import { Some } from './some';

const MOST_STARTS = 3;

export function SourceView({ source }: { source: SourceChange }): React.ReactElement {
  const { from, to, commits, chart } = source;
  const name = streamName(source);
  // A chart's version has nothing to tell that the line above it has not.
  const hasList = chart === undefined || commits.length > 1;
  return (
    <li className="waves-source">
      <p>
        <strong title={source.repoURL}>{name}</strong>
        {from.length === 0 && <span className="waves-revision"> {shortRevision(to)}</span>}
        {from.slice(0, MOST_STARTS).map(({ revision, compareUrl }) => {
          const range = `${shortRevision(revision)} → ${shortRevision(to)}`;
          return (
            <span key={revision} className="waves-revision">
              {' '}
              {compareUrl ? (
                <a href={compareUrl} target="_blank" rel="noopener noreferrer">
                  Compare {range}
                </a>
              ) : (
                range
              )}
            </span>
          );
        })}
        {from.length > MOST_STARTS && (
          <span className="waves-muted"> and from {count(from.length - MOST_STARTS)} more</span>
        )}
      </p>
      {hasList && (
        <Some label={`Revisions of ${name}`} what="revisions" most={5}>
          {commits.map(({ revision, subject, author, date, failure }) => (
            <li key={revision} className="waves-commit">
              <Revision revision={revision} stream={source} />{' '}
              <span className={failure && 'waves-muted'}>{subject ?? failure}</span>{' '}
              <span className="waves-muted" title={author}>
                {[authorName(author), date && moment(date)].filter(Boolean).join(', ')}
              </span>
            </li>
          ))}
        </Some>
      )}
    </li>
  );
}

import * as React from 'react';
import type { StreamView } from '../../server/contract/set-view';
import { commitUrl } from '../../server/client/commit-link';
import { shortRevision } from '../present/format';

export function Revision({ revision, stream }: { revision: string; stream?: StreamView }): React.ReactElement {
  const url = commitUrl(stream, revision);
  const look = { className: 'waves-revision', title: revision, children: shortRevision(revision) };
  return url ? <a {...look} href={url} target="_blank" rel="noopener noreferrer" /> : <span {...look} />;
}

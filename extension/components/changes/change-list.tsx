import * as React from 'react';
import type { Changes } from '../../../server/client/changes/changes';
import type { Proposal } from '../../../server/client/changes/proposal';
import { ABOUT_COMMITS, imageText, remarksOn, summaryOf, titleOf } from '../../../server/client/changes/words';
import { count, plural } from '../../present/format';
import { mark } from '../../present/marks';
import { Icon, Status } from '../icon';
import { DiffView } from './diff-view';
import { Some } from './some';
import { SourceView } from './source-view';
import { Whose } from './whose';

/** So many diffs are open at first. */
const MOST_OPEN = 5;

interface ChangeListProps {
  changes: Changes;
  proposal: Proposal;
  onRetry: () => void;
}

/** Its height is fixed, so that the buttons below it stay where they are while it fills. */
export function ChangeList({ changes, proposal, onRetry }: ChangeListProps): React.ReactElement {
  const { total, done, sources, images, diffs, unchanged, failures } = changes;
  const box = React.useRef<HTMLDivElement>(null);
  const keys = keysOf(diffs);
  const isDone = done === total;
  const hasFailed = failures.length > 0 || sources.some(({ commits }) => commits.some(({ failure }) => failure));
  const retry = (): void => {
    // The button goes away.
    box.current?.focus();
    onRetry();
  };
  return (
    <section className="waves-changes" aria-label="Changes">
      <div className="waves-changes-head">
        <p>
          {!isDone && <Icon shape="spinner" tone="running" />}
          <strong role="status">{isDone ? summaryOf(changes) : 'Comparing'}</strong>
          {!isDone && ` ${count(done)} of ${count(total)}`}
        </p>
        {diffs.length > 0 && <span className="waves-muted">{plural(diffs.length, 'diff')} below</span>}
        {isDone && hasFailed && (
          <button type="button" className="waves-link" onClick={retry}>
            Try again
          </button>
        )}
      </div>
      <div
        ref={box}
        className="waves-changes-body"
        role="group"
        aria-label="Commits, images and manifests"
        tabIndex={0}
      >
        {remarksOn(changes, proposal).map(({ text, isWarning, applications }) => (
          <div key={text} className={`waves-why waves-tone--${isWarning ? 'warning' : 'neutral'}`}>
            <Status mark={isWarning ? mark(text, 'warning', 'alert') : mark(text, 'neutral', 'info')} />
            {applications.length > 0 && <Whose applications={applications} total={total} />}
          </div>
        ))}
        <Part title="Not compared" what="causes" most={3}>
          {failures.map(({ cause, applications }) => (
            <li key={cause} className="waves-why waves-tone--failure">
              <Status mark={mark(cause, 'failure', 'cross')} />
              <Whose applications={applications} total={total} />
            </li>
          ))}
        </Part>
        <Part
          title="Revisions"
          what="sources"
          most={3}
          note={sources.some(({ chart }) => !chart) ? ABOUT_COMMITS : undefined}
        >
          {sources.map((source, index) => (
            <SourceView key={index} source={source} />
          ))}
        </Part>
        <Part title="Images" what="images" most={8}>
          {images.map((image) => (
            <li key={imageText(image)} className="waves-image">
              <code>{imageText(image)}</code> <Whose applications={image.applications} total={total} />
            </li>
          ))}
        </Part>
        <Part title="Manifests" what="diffs" most={20}>
          {diffs.map((diff, index) => (
            <DiffView key={keys[index]} diff={diff} total={total} isOpenAtFirst={index < MOST_OPEN} />
          ))}
        </Part>
        {unchanged.length > 0 && unchanged.length < total && (
          <div>
            <p className="waves-label">Same manifests</p>
            <Whose applications={unchanged} total={total} />
          </div>
        )}
      </div>
    </section>
  );
}

interface PartProps {
  title: string;
  what: string;
  most: number;
  note?: string;
  children: React.ReactElement[];
}

function Part({ title, what, most, note, children }: PartProps): React.ReactElement | null {
  if (children.length === 0) return null;
  return (
    <div>
      <p className="waves-label">{title}</p>
      <Some label={title} what={what} most={most}>
        {children}
      </Some>
      {note && <p className="waves-muted">{note}</p>}
    </div>
  );
}

/** The order changes while the list fills, and two resources of an Application may have one title. */
function keysOf(diffs: Changes['diffs']): string[] {
  const counts = new Map<string, number>();
  return diffs.map((diff) => {
    const name = `${diff.applications[0] ?? ''} ${titleOf(diff)}`;
    const place = counts.get(name) ?? 0;
    counts.set(name, place + 1);
    return `${name} ${place}`;
  });
}

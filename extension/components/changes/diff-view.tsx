import * as React from 'react';
import type { Diff, Folded } from '../../../server/client/changes/changes';
import { titleOf, traitsOf } from '../../../server/client/changes/words';
import { count } from '../../present/format';
import { Icon } from '../icon';
import { Whose } from './whose';

const MOST_LINES = 60;
const LOOKS: Record<string, string | undefined> = { '+': 'added', '-': 'removed', '@': 'path' };

interface DiffViewProps {
  diff: Folded<Diff>;
  total: number;
  isOpenAtFirst: boolean;
}

export function DiffView({ diff, total, isOpenAtFirst }: DiffViewProps): React.ReactElement {
  const [chosen, setOpen] = React.useState<boolean>();
  const [showsAll, setShowsAll] = React.useState(false);
  const isOpen = chosen ?? isOpenAtFirst;
  const lines = isOpen ? diff.hunks.flatMap(({ path, lines }) => (path ? [`@@ ${path}`, ...lines] : lines)) : [];
  return (
    <li className="waves-diff" aria-label={titleOf(diff)}>
      <div className="waves-diff-head">
        <button type="button" className="waves-diff-title" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
          <Icon shape="onward" /> <strong>{titleOf(diff)}</strong>
        </button>
        {traitsOf(diff).map((trait) => (
          <span key={trait} className="waves-badge">
            {trait}
          </span>
        ))}
        <Whose applications={diff.applications} total={total} />
      </div>
      {isOpen && (
        <pre>
          {(showsAll ? lines : lines.slice(0, MOST_LINES)).map((line, index) => (
            <span key={index} className={`waves-diff-line waves-diff-line--${LOOKS[line.charAt(0)] ?? 'same'}`}>
              {line}
              {'\n'}
            </span>
          ))}
        </pre>
      )}
      {lines.length > MOST_LINES && (
        <button type="button" className="waves-link" aria-expanded={showsAll} onClick={() => setShowsAll(!showsAll)}>
          {showsAll ? 'Show fewer lines' : `Show all ${count(lines.length)} lines`}
        </button>
      )}
    </li>
  );
}

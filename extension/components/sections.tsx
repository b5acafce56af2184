import * as React from 'react';
import { useId } from '../hooks/use-id';
import { mark } from '../present/marks';
import { Status } from './icon';
import { moveFocus } from './roving';

const SECTIONS = ['Rollout', 'History', 'Rules', 'Find a commit'] as const;
export type Section = (typeof SECTIONS)[number];

interface SectionsProps {
  chosen: Section;
  stale: boolean;
  onChoose: (section: Section) => void;
  children: React.ReactNode;
}

export function Sections({ chosen, stale, onChoose, children }: SectionsProps): React.ReactElement {
  const id = useId();
  return (
    <>
      <div className="waves-sections">
        <div role="tablist" aria-label="Parts of the Waves tab" onKeyDown={(event) => moveFocus(event)?.click()}>
          {SECTIONS.map((section, index) => (
            <button
              key={section}
              id={`${id}-${index}`}
              type="button"
              role="tab"
              aria-selected={section === chosen}
              aria-controls={id}
              tabIndex={section === chosen ? 0 : -1}
              onClick={() => onChoose(section)}
            >
              {section}
            </button>
          ))}
        </div>
        {stale ? <Status mark={mark('Stale', 'warning', 'clock')} /> : <span className="waves-live">Live</span>}
      </div>
      <div id={id} className="waves-stack" role="tabpanel" aria-labelledby={`${id}-${SECTIONS.indexOf(chosen)}`}>
        {children}
      </div>
    </>
  );
}

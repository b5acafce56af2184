import * as React from 'react';
import type { Mark } from '../../present/marks';
import { Icon } from '../icon';
import { moveFocus } from '../roving';

/** A wave, or the dependencies before the first. */
export interface Step {
  key: number | string;
  mark: Mark;
  title: string;
  text: string;
  /** In a group: it has an Application of the set whose tab this is. */
  hasOwn?: boolean;
}

interface WaveIndexProps {
  steps: Step[];
  shown: Step[];
  onChoose: (key: Step['key']) => void;
}

/** Every wave at a glance, for when they do not all fit side by side. */
export function WaveIndex({ steps, shown, onChoose }: WaveIndexProps): React.ReactElement {
  return (
    <div className="waves-index" role="group" aria-label="Go to a wave" onKeyDown={moveFocus}>
      {steps.map((step) => {
        const { key, mark, text, hasOwn } = step;
        const title = `${step.title}, ${mark.label.toLowerCase()}${hasOwn ? ', with this set' : ''}`;
        return (
          <button
            key={key}
            type="button"
            className={hasOwn ? 'waves-own' : undefined}
            title={title}
            aria-label={title}
            aria-pressed={shown.includes(step)}
            tabIndex={step === shown[0] ? 0 : -1}
            onClick={() => onChoose(key)}
          >
            <Icon shape={mark.shape} tone={mark.tone} />
            <span className="waves-clip">{text}</span>
          </button>
        );
      })}
    </div>
  );
}

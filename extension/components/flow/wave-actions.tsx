import * as React from 'react';
import type { SetView, WaveView } from '../../../server/contract/set-view';
import { verbOf, type Intent } from '../../present/actions/intent';
import { WAVE_ACTIONS } from '../../present/actions/wave-confirmation';
import { waveSubjectOf } from '../../present/relations';
import { Button, IconButton } from '../button';
import { Dialog } from '../dialog';
import { FleetContext } from '../fleet-context';
import { StoppedBy } from '../stopped-by';
import { WaveStops } from './wave-stops';

export function WaveActionsButton({ wave }: { wave: WaveView }): React.ReactElement | null {
  const { inspectWave } = React.useContext(FleetContext);
  if (!WAVE_ACTIONS.some(([action]) => wave.offers.includes(action))) return null;
  return (
    <IconButton shape="more" label={`Actions of the wave ${wave.name}`} onClick={() => inspectWave?.(wave.weight)} />
  );
}

interface WaveActionsProps {
  wave: WaveView;
  view: SetView;
  onIntent: (intent: Intent) => void;
  onClose: () => void;
}

export function WaveActions({ wave, view, onIntent, onClose }: WaveActionsProps): React.ReactElement {
  return (
    <Dialog title={`The wave ${waveSubjectOf(view, wave)}`} onClose={onClose}>
      <div className="waves-dialog-body waves-choices">
        <WaveStops wave={wave} />
        <StoppedBy stop={wave.pausedBy} />
        <StoppedBy stop={wave.pinnedBy} />
        {WAVE_ACTIONS.filter(([action]) => wave.offers.includes(action)).map(([action, meaning]) => (
          <div key={action} className="waves-choice">
            <Button denied={wave.denied?.[action]} onClick={() => onIntent({ action, wave: wave.weight })}>
              {verbOf({ action }, view)}
            </Button>
            <p>{meaning}</p>
          </div>
        ))}
      </div>
    </Dialog>
  );
}

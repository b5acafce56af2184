import { createContext } from 'react';
import type { InFlightView, StreamView } from '../../server/contract/set-view';

/** What every card and cell needs to know, however deep it lies. */
export interface Fleet {
  namespace: string;
  streams: StreamView[];
  inFlight?: InFlightView[];
  /** The states are those of a rollback. */
  inRollback?: boolean;
  /** The Application on whose page the waves are shown. */
  own?: string;
  /** The set whose tab this is, if it is in a group. */
  ownSet?: string;
  inspect?: (application: string) => void;
  inspectChanges?: (open: InFlightView) => void;
  inspectRollout?: (name: string) => void;
  inspectWave?: (weight: number) => void;
}

export const FleetContext = createContext<Fleet>({ namespace: '', streams: [] });

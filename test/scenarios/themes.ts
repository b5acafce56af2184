import { approvals } from './approvals';
import { betweenRollouts } from './between-rollouts';
import { falseSuccess } from './false-success';
import { loops } from './loops';
import { optIn } from './opt-in';
import { ordering } from './ordering';
import { people } from './people';
import { requests } from './requests';
import { revisions } from './revisions';
import { setAside } from './set-aside';
import { staleStatus } from './stale-status';
import { stuck } from './stuck';
import { syncPolicy } from './sync-policy';
import { windows } from './windows';

/** The scenarios that every back end runs. */
export const THEMES = {
  ordering,
  'stale status': staleStatus,
  revisions,
  'false success': falseSuccess,
  stuck,
  loops,
  'sync policy': syncPolicy,
  'sync windows': windows,
  people,
  approvals,
  requests,
  'set aside': setAside,
  'between rollouts': betweenRollouts,
  'opt-in': optIn,
};

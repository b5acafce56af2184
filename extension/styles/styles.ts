import { BASE } from './base';
import { CHANGES } from './changes';
import { CONTROLS } from './controls';
import { FLOW } from './flow';
import { GATES } from './gates';
import { HISTORY } from './history';
import { IN_FLIGHT } from './in-flight';
import { LANES } from './lanes';
import { RELATIONS } from './relations';
import { RULES } from './rules';
import { SUMMARY } from './summary';
import { WHERE } from './where';

/** Every selector is under `.waves-tab`, and every global name starts with `waves-`, so nothing reaches the host. */
export const STYLES =
  BASE + CONTROLS + SUMMARY + FLOW + IN_FLIGHT + GATES + LANES + RELATIONS + HISTORY + RULES + WHERE + CHANGES;

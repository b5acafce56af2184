import { BASE } from './base';
import { FLOW } from './flow';
import { SUMMARY } from './summary';

/** Every selector is under `.waves-tab`, and every global name starts with `waves-`, so nothing reaches the host. */
export const STYLES = BASE + SUMMARY + FLOW;

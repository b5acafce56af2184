import type { Benchmark } from '../figure';
import { oneService } from './one-service';
import { oneSet } from './one-set';
import { unrelated } from './unrelated';

/** What is not changed must cost nothing. */
export const OF_THE_UNCHANGED: Benchmark[] = [unrelated, oneService, oneSet];

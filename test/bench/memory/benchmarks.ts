import type { Benchmark } from '../figure';
import { growth } from './growth';
import { huge } from './huge';
import { neighbours } from './neighbours';

export const IN_MEMORY: Benchmark[] = [growth, huge, neighbours];

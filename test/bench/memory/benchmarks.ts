import type { Benchmark } from '../figure';

export const IN_MEMORY: Benchmark[] = [];

import type { Benchmark } from '../figure';

export const ON_API_SERVER: Benchmark[] = [];

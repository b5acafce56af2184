import type { Benchmark } from '../figure';

export const ON_ARGOCD: Benchmark[] = [];

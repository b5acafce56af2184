import type { Benchmark } from '../figure';
import { fleet } from './fleet';
import { plan } from './plan';

export const ON_API_SERVER: Benchmark[] = [fleet, plan];

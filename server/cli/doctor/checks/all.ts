import { ADMISSION } from './admission';
import { BACKEND, LEADER, PERMISSIONS } from './backend';
import { runCheck, type Finding } from './check';
import { CRDS } from './crds';
import type { Facts } from './facts';
import { PARENTS } from './parents';
import { PROXY } from './proxy';
import { RBAC, SCOPES } from './rbac';
import { SECRET } from './secret';
import { REQUEST, TAB, VERSION } from './server';

/** What is wrong in one often explains those after it. */
export const CHECKS = [
  VERSION,
  CRDS,
  PERMISSIONS,
  ADMISSION,
  SECRET,
  BACKEND,
  LEADER,
  PROXY,
  RBAC,
  SCOPES,
  PARENTS,
  TAB,
  REQUEST,
];

export function diagnose(facts: Facts): Finding[] {
  return CHECKS.flatMap((check) => runCheck(check, facts));
}

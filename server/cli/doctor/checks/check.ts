import { Unread, type Facts } from './facts';

export type Status = 'ok' | 'warning' | 'unchecked' | 'fault';

export interface Remark {
  status: Status;
  message: string;
  /** Lines after the first are to be copied. */
  fix?: string;
}

export interface Finding extends Remark {
  check: string;
}

/** Yields nothing if all is well. */
export type Rule = (facts: Facts) => Iterable<Remark>;

export interface Check {
  name: string;
  rules: Rule[];
  /** Asked only if no rule has anything to say. */
  passed: (facts: Facts) => string;
}

export const fault = (message: string, fix: string): Remark => ({ status: 'fault', message, fix });
export const warning = (message: string, fix: string): Remark => ({ status: 'warning', message, fix });

/** A rule that lacks a fact does not keep the others from finding a fault. */
export function runCheck({ name, rules, passed }: Check, facts: Facts): Finding[] {
  const remarks = new Map<string, Remark>();
  for (const rule of rules) {
    try {
      for (const remark of rule(facts)) remarks.set(remark.message, remark);
    } catch (error) {
      if (!(error instanceof Unread)) throw error;
      remarks.set(error.message, { status: 'unchecked', message: error.message, fix: error.fix });
    }
  }
  const all: Remark[] = remarks.size > 0 ? [...remarks.values()] : [{ status: 'ok', message: passed(facts) }];
  return all.map((remark) => ({ check: name, ...remark }));
}

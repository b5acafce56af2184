import { table, type Colour, type Line } from '../terminal';
import type { Finding, Status } from './checks/check';

export interface Report {
  /** The worst of the findings. */
  status: Status;
  namespace: string;
  findings: Finding[];
}

/** The worst comes first. */
const STATUSES: Record<Status, { word: string; colour: Colour }> = {
  fault: { word: 'FAULT', colour: 'red' },
  unchecked: { word: 'not checked', colour: 'blue' },
  warning: { word: 'warning', colour: 'yellow' },
  ok: { word: 'ok', colour: 'green' },
};

export function reportOf(namespace: string, findings: Finding[]): Report {
  const worst = (Object.keys(STATUSES) as Status[]).find((each) => findings.some(({ status }) => status === each));
  return { status: worst ?? 'ok', namespace, findings };
}

export function summaryOf({ findings }: Report): string {
  const count = (wanted: Status): number => findings.filter(({ status }) => status === wanted).length;
  const counted = (number: number, noun: string): string => `${number || 'no'} ${noun}${number === 1 ? '' : 's'}`;
  const found = `found ${counted(count('fault'), 'fault')} and ${counted(count('warning'), 'warning')}`;
  const unchecked = new Set(findings.filter(({ status }) => status === 'unchecked').map(({ check }) => check));
  return unchecked.size > 0 ? `${found}, and could not check: ${[...unchecked].join(', ')}.` : `${found}.`;
}

export function reportText({ findings }: Report): Line[] {
  return table(
    findings.flatMap(({ check, status, message, fix }): Line[] => {
      const [sentence, ...toCopy] = fix?.split('\n') ?? [];
      return [
        [{ text: STATUSES[status].word, colour: STATUSES[status].colour }, check, message],
        ...(sentence ? [['', '', `Fix: ${sentence}`]] : []),
        ...toCopy.map((line) => ['', '', `  ${line}`]),
      ];
    }),
  );
}

import { REASON_CODES } from '../../server/contract/reasons';
import { EXPLANATIONS, SECTIONS } from './explanations';
import { code, explained, page, table } from './markdown';

export function reasonsPage(): string {
  explained(REASON_CODES, EXPLANATIONS, 'explanations.ts');
  return page('Reason codes', 'the table of reasons and test/reference/explanations.ts', [
    `Whatever waits or ends has a code and a sentence. The tab shows both, and so does \`kubectl get waverollouts -o wide\`. Codes
are stable, and sentences may be reworded.`,
    ...SECTIONS.flatMap(({ title, introduction, codes }) => {
      const entries = Object.entries(codes);
      const hasAdvice = entries.some(([, [, advice]]) => advice);
      const rows = entries.map(([name, [meaning, advice = '']]) => [
        code(name),
        meaning,
        ...(hasAdvice ? [advice] : []),
      ]);
      return [`## ${title}`, introduction, table(['Code', 'Meaning', ...(hasAdvice ? ['What to do'] : [])], rows)];
    }),
  ]);
}

import { documentsIn } from '../../../server/cli/input/documents';
import { objectsIn } from '../../../server/cli/plan/objects';
import { planLines, planReport } from '../../../server/cli/plan/output';
import { planSets } from '../../../server/cli/plan/sets';
import { Terminal } from '../../../server/cli/terminal';

/** What `plan` makes of files with these texts. They are named `input`, `input 2` and so on. */
export const planTexts = (...texts) =>
  planSets(
    texts
      .flatMap((text, index) => [...documentsIn({ name: index ? `input ${index + 1}` : 'input', text })])
      .flatMap((document) => [...objectsIn(document)]),
  );

function printed(print) {
  let output = '';
  print(new Terminal({ write: (text) => (output += text) }, {}));
  return output;
}

export const plansAsText = (plans) => printed((terminal) => terminal.print(planLines(plans)));
export const plansAsJson = (plans) => printed((terminal) => terminal.printJson(planReport(plans)));

import { documentsIn } from '../../../server/cli/input/documents';
import { objectsIn } from '../../../server/cli/plan-objects';
import { planSets } from '../../../server/cli/plan-sets';

/** What `plan` makes of files with these texts. They are named `input`, `input 2` and so on. */
export const planTexts = (...texts) =>
  planSets(
    texts
      .flatMap((text, index) => [...documentsIn({ name: index ? `input ${index + 1}` : 'input', text })])
      .flatMap((document) => [...objectsIn(document)]),
  );

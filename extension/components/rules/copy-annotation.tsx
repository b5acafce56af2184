import * as React from 'react';
import { useCopy } from '../../hooks/use-copy';
import { Button } from '../button';

const CAVEATS = {
  errors: 'The draft has errors.',
  warnings: 'The draft has warnings.',
  unchecked: 'The draft has not been checked.',
};

export type Caveat = keyof typeof CAVEATS;

interface CopyAnnotationProps {
  yaml: string;
  caveat?: Caveat;
  /** The names of the annotations that have to go. */
  toRemove?: string[];
  /** Absent while the draft is as it began. */
  onReset?: () => void;
}

export function CopyAnnotation({ yaml, caveat, toRemove = [], onReset }: CopyAnnotationProps): React.ReactElement {
  const [outcome, copy] = useCopy(yaml);
  const sentences = [
    outcome === 'copied' && 'Copied.',
    outcome === 'refused' && 'The browser keeps this page from the clipboard, so copy the text below.',
    outcome && caveat && CAVEATS[caveat],
    outcome && 'Paste it under metadata.annotations of the ApplicationSet in Git.',
    (outcome ?? !yaml) &&
      toRemove.length > 0 &&
      `Remove ${toRemove.join(' and ')} from the ApplicationSet, since the draft has none.`,
  ];
  return (
    <>
      <div className="waves-buttons">
        <Button look="main" denied={yaml ? undefined : 'There is nothing to copy.'} onClick={copy}>
          Copy annotation
        </Button>
        {onReset && <Button onClick={onReset}>Discard changes</Button>}
      </div>
      <p className={(caveat ?? toRemove.length > 0) ? undefined : 'waves-muted'} role="status">
        {sentences.filter(Boolean).join(' ')}
      </p>
      {outcome === 'refused' && (
        <textarea
          className="waves-by-hand"
          aria-label="Annotation to copy"
          readOnly
          autoFocus
          rows={Math.min(12, yaml.split('\n').length)}
          value={yaml}
          onFocus={({ target }) => target.select()}
        />
      )}
    </>
  );
}

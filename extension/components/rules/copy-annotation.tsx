import * as React from 'react';
import { useCopy } from '../../hooks/use-copy';
import { Button } from '../button';

interface CopyAnnotationProps {
  yaml: string;
  hasErrors: boolean;
  /** Absent while the draft is as it began. */
  onReset?: () => void;
}

export function CopyAnnotation({ yaml, hasErrors, onReset }: CopyAnnotationProps): React.ReactElement {
  const [outcome, copy] = useCopy(yaml);
  return (
    <>
      <div className="waves-buttons">
        <Button look="main" denied={yaml ? undefined : 'There is nothing to copy.'} onClick={copy}>
          Copy annotation
        </Button>
        {onReset && <Button onClick={onReset}>Discard changes</Button>}
      </div>
      <p className="waves-muted" role="status">
        {outcome === 'copied' && `Copied${hasErrors ? ', with its errors' : ''}. `}
        {outcome === 'refused' && 'The browser keeps this page from the clipboard, so copy the text below. '}
        {outcome && 'Paste it under metadata.annotations of the ApplicationSet in Git.'}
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

import * as React from 'react';
import { LONGEST_COMMENT } from '../../present/actions/intent';

interface CommentFieldProps {
  comment: string;
  required?: boolean;
  /** It takes the focus when its dialog opens. */
  first?: boolean;
  onChange: (comment: string) => void;
}

export function CommentField({ comment, required, first, onChange }: CommentFieldProps): React.ReactElement {
  return (
    <label className="waves-field">
      Comment for the history ({required ? 'required' : 'optional'})
      <input
        type="text"
        maxLength={LONGEST_COMMENT}
        aria-required={required}
        data-first={first || undefined}
        // A key that is still held from opening the dialog must not confirm it.
        onKeyDown={(event) => event.key === 'Enter' && event.repeat && event.preventDefault()}
        value={comment}
        onChange={({ target }) => onChange(target.value)}
      />
    </label>
  );
}

import * as React from 'react';
import type { DiagnosticView } from '../../../server/contract/set-view';
import { useId } from '../../hooks/use-id';
import { offsetOf } from '../../present/rules/annotation';
import { LOOKS } from '../diagnostics';
import { Icon } from '../icon';

interface AnnotationFieldProps {
  annotation: string;
  text: string;
  leastRows: number;
  /** Those that are about this annotation. */
  diagnostics: DiagnosticView[];
  onChange: (text: string) => void;
}

/** A text area as tall as its text, with line numbers and a band on each line that a diagnostic is about. */
export function AnnotationField(props: AnnotationFieldProps): React.ReactElement {
  const { annotation, text, leastRows, diagnostics, onChange } = props;
  const id = useId();
  const area = React.useRef<HTMLTextAreaElement>(null);
  const lines = text.split('\n').length;
  const goTo = ({ line = 1, column = 1 }: DiagnosticView): void => {
    const offset = offsetOf(text, line, column);
    area.current?.focus();
    area.current?.setSelectionRange(offset, offset);
  };
  return (
    <div className="waves-annotation">
      <label htmlFor={id}>{annotation}</label>
      <div className="waves-code">
        {diagnostics.map(
          ({ line = 0, severity }, index) =>
            line > 0 &&
            line <= lines && (
              <span
                key={index}
                className={`waves-tone--${LOOKS[severity].tone}`}
                style={{ top: `${1.5 * (line - 1)}em` }}
              />
            ),
        )}
        <div aria-hidden>{Array.from({ length: lines }, (_, index) => index + 1).join('\n')}</div>
        <textarea
          id={id}
          ref={area}
          rows={Math.max(leastRows, lines + 1)}
          wrap="off"
          spellCheck={false}
          autoCapitalize="off"
          aria-invalid={diagnostics.some(({ severity }) => severity === 'error')}
          aria-describedby={`${id}-diagnostics`}
          value={text}
          onChange={({ target }) => onChange(target.value)}
        />
      </div>
      <ul id={`${id}-diagnostics`} aria-live="polite">
        {diagnostics.map((diagnostic, index) => {
          const { severity, line, column, message } = diagnostic;
          const { shape, tone, title } = LOOKS[severity];
          return (
            <li key={index} className={`waves-why waves-tone--${tone}`}>
              <Icon shape={shape} tone={tone} />
              <p>
                <button type="button" className="waves-link" onClick={() => goTo(diagnostic)}>
                  {line ? `${title} in line ${line}` : title}
                </button>
                : {message.replace(`${annotation}, line ${line ?? ''}, column ${column ?? ''}: `, '')}
              </p>
            </li>
          );
        })}
      </ul>
    </div>
  );
}

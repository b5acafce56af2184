import * as React from 'react';
import { FIELD_GUIDE } from '../../present/rules/field-guide';

export function FieldGuide(): React.ReactElement {
  return (
    <details className="waves-guide">
      <summary>Common fields</summary>
      <Fields title="In a rule" fields={FIELD_GUIDE.rule} />
      <Fields title="In a rule for its wave, or in the policy for every wave" fields={FIELD_GUIDE.either} />
      <Fields title="In the policy" fields={FIELD_GUIDE.policy} />
    </details>
  );
}

function Fields({ title, fields }: { title: string; fields: [string, string][] }): React.ReactElement {
  return (
    <>
      <p className="waves-subhead">{title}</p>
      <dl className="waves-pairs">
        {fields.map(([example, meaning]) => (
          <React.Fragment key={example}>
            <dt>
              <code>{example}</code>
            </dt>
            <dd>{meaning}</dd>
          </React.Fragment>
        ))}
      </dl>
    </>
  );
}

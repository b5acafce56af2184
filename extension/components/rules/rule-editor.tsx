import * as React from 'react';
import type { Draft } from '../../../server/contract/preview';
import type { DiagnosticView, SetView } from '../../../server/contract/set-view';
import type { Preview } from '../../hooks/use-preview';
import type { Layout } from '../../present/moves';
import { annotationName, annotationsToRemove, annotationYaml, FIELDS } from '../../present/rules/annotation';
import { Diagnostics } from '../diagnostics';
import { Loading, Notice, Prose } from '../notice';
import { TroubleNotice } from '../trouble-notice';
import { AnnotationField } from './annotation-field';
import { CopyAnnotation, type Caveat } from './copy-annotation';
import { FieldGuide } from './field-guide';
import { PreviewWaves } from './preview-waves';
import { RollingSyncNotice } from './rolling-sync-notice';

const LEAST_ROWS = { syncset: 10, policy: 3 };

interface RuleEditorProps {
  view: SetView;
  draft: Draft;
  preview: Preview;
  /** What the draft's waves are compared with, once that is known. */
  present?: Layout;
  /** The set's annotations have changed since the draft began. */
  isOvertaken: boolean;
  onChange: (draft: Draft) => void;
  onReset?: () => void;
}

export function RuleEditor(props: RuleEditorProps): React.ReactElement {
  const { view, draft, preview, present, isOvertaken, onChange, onReset } = props;
  const fields = React.useRef<HTMLDivElement>(null);
  // The button goes with the changes.
  const reset = (): void => {
    fields.current?.querySelector('textarea')?.focus();
    onReset?.();
  };
  const diagnostics = preview.value?.diagnostics ?? [];
  // In a group, the others are about another set's text, or about several sets.
  const isOwn = ({ set, annotation }: DiagnosticView): boolean =>
    annotation !== undefined && (!preview.value?.group || set === view.name);
  const own = diagnostics
    .filter(isOwn)
    .map((each) => ({ ...each, message: each.message.replace(`In ${view.name}: `, '') }));
  return (
    <>
      {view.conversion && <RollingSyncNotice conversion={view.conversion} inEditor />}
      {!view.managed && !view.conversion && (
        <Notice tone="running" shape="info" title="Sync this set in waves">
          <Prose text="Edit the draft until the preview is right, then commit it. With `mode: observe` nothing is synced. In any other mode, Waves takes over the auto-sync of the set." />
        </Notice>
      )}
      {view.managed && !view.annotations && (
        <Notice tone="neutral" shape="locked" title="The set’s own rules are not shown">
          <p>They may name Applications that you may not see. This draft is an example.</p>
        </Notice>
      )}
      {isOvertaken && (
        <Notice tone="warning" shape="alert" title="The set’s annotations have changed since this draft began">
          <p>Committing the draft would undo that change. Discard it to start from the new ones.</p>
        </Notice>
      )}
      <div className="waves-editor">
        <section className="waves-column" aria-label="Draft">
          <div className="waves-line">
            <h2>Draft</h2>
            <span className="waves-muted">Kept only in this browser tab: Git stays the source</span>
          </div>
          <div ref={fields} className="waves-box waves-draft">
            {FIELDS.map((field) => (
              <AnnotationField
                key={field}
                annotation={annotationName(field)}
                text={draft[field] ?? ''}
                leastRows={LEAST_ROWS[field]}
                diagnostics={own.filter(({ annotation }) => annotation === annotationName(field))}
                onChange={(text) => onChange({ ...draft, [field]: text })}
              />
            ))}
            <CopyAnnotation
              yaml={annotationYaml(draft)}
              caveat={caveatOf(preview)}
              toRemove={annotationsToRemove(draft, view.managed ? view.annotations : {})}
              onReset={onReset && reset}
            />
            <FieldGuide />
          </div>
        </section>
        <section className="waves-column" aria-label="Preview" aria-busy={preview.outdated}>
          <div className="waves-line">
            <h2>Preview</h2>
            <span className="waves-muted">{preview.outdated ? 'Updating…' : 'On the present Applications'}</span>
          </div>
          {preview.trouble && <TroubleNotice trouble={preview.trouble} />}
          {!preview.trouble && !preview.value && <Loading what="the preview" />}
          <Diagnostics diagnostics={diagnostics.filter((each) => !isOwn(each))} />
          {preview.value && <PreviewWaves preview={preview.value} present={present} set={view.name} />}
        </section>
      </div>
    </>
  );
}

function caveatOf({ value, outdated }: Preview): Caveat | undefined {
  if (!value || outdated) return 'unchecked';
  const severities = value.diagnostics.map(({ severity }) => severity);
  if (severities.includes('error')) return 'errors';
  return severities.includes('warning') ? 'warnings' : undefined;
}

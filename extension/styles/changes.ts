/** What an approval changes: commits, images and diffs. */
export const CHANGES = `
.waves-tab .waves-dialog--wide { width: 900px; }
.waves-tab .waves-view-changes { min-height: 24px; }
.waves-tab .waves-changes { display: flex; flex-direction: column; height: max(240px, 100vh - 480px); max-height: 640px; border: 1px solid var(--waves-line); border-radius: 4px; font-size: 13px; }
.waves-tab .waves-changes-alone .waves-changes { height: max(240px, 100vh - 250px); max-height: 800px; }
.waves-tab .waves-changes .waves-link { min-height: 24px; }
.waves-tab .waves-changes-head { display: flex; flex: none; gap: 12px; align-items: center; justify-content: space-between; min-height: 36px; padding: 4px 14px; border-bottom: 1px solid var(--waves-line); }
.waves-tab .waves-changes-head .waves-icon { margin-right: 6px; }
.waves-tab .waves-changes-head > p { flex: 1; }
.waves-tab .waves-changes-head > :not(p) { flex: none; }
.waves-tab .waves-changes-body { display: grid; grid-template-columns: minmax(0, 1fr); gap: 12px; align-content: start; flex: 1; padding: 12px 14px; overflow-y: auto; outline-offset: -2px; }
.waves-tab .waves-changes .waves-why { padding: 6px 10px; }
.waves-tab .waves-changes .waves-why .waves-whose { display: block; margin-left: 18px; }
.waves-tab .waves-changes :is(.waves-why, .waves-source, .waves-diff) + li { margin-top: 6px; }
.waves-tab .waves-source > p > span { margin-left: 8px; }
.waves-tab .waves-commit { display: grid; grid-template-columns: 68px minmax(0, 1fr) auto; gap: 0 8px; align-items: baseline; min-height: 24px; }
.waves-tab .waves-commit .waves-revision { white-space: nowrap; }
.waves-tab :is(.waves-image, .waves-diff-head) { display: flex; flex-wrap: wrap; gap: 0 8px; align-items: center; min-height: 26px; }
.waves-tab :is(.waves-image, .waves-diff-head) .waves-whose { margin-left: auto; }
.waves-tab .waves-diff-title { min-height: 24px; }
.waves-tab .waves-diff-title .waves-icon { font-size: 10px; vertical-align: 0; }
.waves-tab .waves-diff-title[aria-expanded='true'] .waves-icon { rotate: 90deg; }
.waves-tab .waves-changes .waves-diff pre { margin: 0; padding: 4px 0; font-size: 12px; }
.waves-tab .waves-diff-line { display: block; padding: 0 8px 0 24px; text-indent: -16px; word-break: break-all; }
.waves-tab .waves-diff-line--path { color: var(--waves-muted); }
.waves-tab .waves-diff-line--added { background: color-mix(in srgb, #18be94 22%, var(--waves-inset)); }
.waves-tab .waves-diff-line--removed { background: color-mix(in srgb, #e96d76 22%, var(--waves-inset)); }
.waves-tab .waves-dialog--wide .waves-approvals { max-height: 20vh; }
.waves-tab .waves-approvals ~ .waves-changes { height: max(220px, 80vh - 480px); }
@media (max-width: 640px) {
  .waves-tab .waves-dialog--wide :is(.waves-dialog-head, .waves-dialog-body, .waves-dialog-foot) { padding-inline: 12px; }
  .waves-tab .waves-changes-head > .waves-muted { display: none; }
  .waves-tab .waves-commit { grid-template-columns: 68px minmax(0, 1fr); }
  .waves-tab .waves-commit > :last-child { grid-column: 2; }
}
`;

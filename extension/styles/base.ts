/** Argo CD's palette, a reset of what its global styles do to plain elements, and the small shared parts. */
export const BASE = `
.waves-tab {
  --waves-surface: #fff; --waves-inset: #eff3f5; --waves-line: #dee6eb; --waves-edge: #8fa4b1;
  --waves-shadow: rgba(143, 164, 177, .5); --waves-text: #363c4a; --waves-muted: #586874; --waves-link: #006f8a;
  --waves-mono: ui-monospace, SFMono-Regular, Menlo, Consolas, 'Liberation Mono', monospace;
  outline: 0; color: var(--waves-text); font-size: 14px; line-height: 1.45; text-align: left; overflow-wrap: anywhere;
}
.theme-dark .waves-tab {
  --waves-surface: #303237; --waves-inset: #232427; --waves-line: #495763; --waves-edge: #6d7f8b;
  --waves-shadow: rgba(0, 0, 0, .6); --waves-text: #f8fbfb; --waves-muted: #b4c2cc; --waves-link: #5fd3e1; color-scheme: dark;
}
.waves-tab .waves-tone--success { --waves-tone: #18be94; }
.waves-tab .waves-tone--running { --waves-tone: #0dadea; }
.waves-tab .waves-tone--warning { --waves-tone: #f4c030; }
.waves-tab .waves-tone--failure { --waves-tone: #e96d76; }
.waves-tab .waves-tone--suspended { --waves-tone: #766f94; }
.waves-tab .waves-tone--neutral { --waves-tone: #8fa4b1; }
.waves-tab .waves-tone--text { --waves-tone: currentColor; }
.theme-dark .waves-tab .waves-tone--suspended { --waves-tone: #9c94c0; }

.waves-tab * { box-sizing: border-box; }
.waves-tab :where(h2, p, ol, ul, li, dl, dt, dd, label, button, input, select, textarea, table, thead, tbody, tr, th, td) {
  margin: 0; padding: 0; border: 0; background: none; color: inherit; font: inherit; text-align: inherit; list-style: none;
}
.waves-tab h2 { font-size: 16px; font-weight: 500; }
.waves-tab strong { font-weight: 500; }
.waves-tab :where(button, summary) { cursor: pointer; }
.waves-tab a, .waves-tab .waves-link { color: var(--waves-link); line-height: inherit; text-decoration: none; }
.waves-tab a:hover, .waves-tab .waves-link:hover { text-decoration: underline; }
.waves-tab .waves-link { font-weight: 500; }
.waves-tab :focus-visible { outline: 2px solid var(--waves-link); outline-offset: 1px; }
.waves-tab code, .waves-tab pre {
  border: 0; border-radius: 4px; background: var(--waves-inset); color: inherit; font: 12.5px/1.5 var(--waves-mono);
}
.waves-tab code { padding: 1px 4px; }
.waves-tab pre { margin: 10px 0; padding: 10px 14px; white-space: pre-wrap; }
.waves-tab pre:last-child { margin-bottom: 2px; }

.waves-tab .waves-box { border-radius: 4px; background: var(--waves-surface); box-shadow: 1px 1px 3px var(--waves-shadow); }
.waves-tab .waves-stack, .waves-tab .waves-column { display: flex; flex-direction: column; gap: 14px; min-width: 0; }
.waves-tab .waves-column { gap: 8px; }
.waves-tab .waves-line { display: flex; gap: 8px; align-items: center; justify-content: space-between; }
.waves-tab .waves-muted { color: var(--waves-muted); font-size: 12px; }
.waves-tab .waves-clip { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
.waves-tab .waves-label { color: var(--waves-muted); font-size: 12px; font-weight: 600; line-height: 18px; text-transform: uppercase; }
.waves-tab .waves-figure { display: flex; flex-wrap: wrap; gap: 0 12px; font-size: 22px; font-weight: 500; line-height: 34px; }
.waves-tab .waves-revision { font-variant-numeric: tabular-nums; }
.waves-tab .waves-empty { display: grid; gap: 12px; justify-items: center; padding: 36px 20px; color: var(--waves-muted); text-align: center; }
.waves-tab .waves-badge { padding: 1px 6px; border-radius: 4px; background: var(--waves-inset); color: var(--waves-muted); font-size: 11px; white-space: nowrap; }
.waves-tab .waves-why { padding: 5px 8px; border-radius: 4px; background: color-mix(in srgb, var(--waves-tone) 14%, var(--waves-surface)); white-space: pre-wrap; }
.waves-tab .waves-pairs { display: grid; grid-template-columns: max-content minmax(0, 1fr); gap: 4px 20px; }
.waves-tab .waves-pairs dt { color: var(--waves-muted); }
.waves-tab .waves-pairs dd { grid-column: 2; }
.waves-tab .waves-names { display: flex; flex-wrap: wrap; gap: 4px; margin-top: 6px; font-size: 12px; }
.waves-tab .waves-names li { padding: 2px 8px; border-radius: 4px; background: var(--waves-inset); }
.waves-tab .waves-names .waves-names-rest { padding-left: 4px; background: none; color: var(--waves-muted); }
.waves-tab .waves-names .waves-names-moved { background: color-mix(in srgb, #f4c030 26%, var(--waves-surface)); }

.waves-tab .waves-status { display: inline-flex; gap: .35em; align-items: flex-start; }
.waves-tab .waves-status .waves-icon { height: 1lh; }
.waves-tab .waves-icon { display: inline-block; flex: none; width: 1em; height: 1em; vertical-align: -.14em; }
.waves-tab .waves-icon path { fill: none; stroke: var(--waves-tone); stroke-width: 2; stroke-linecap: round; stroke-linejoin: round; }
.waves-tab .waves-icon .waves-icon-body { fill: var(--waves-tone); stroke: none; }
.waves-tab .waves-icon-body + path { stroke: var(--waves-surface); stroke-width: 1.7; }
.waves-tab :is(.waves-icon--eye, .waves-icon--hourglass, .waves-icon--locked, .waves-icon--unlocked) .waves-icon-body + path { stroke-width: 1.4; }
.waves-tab .waves-icon--more path { stroke-width: 3; }
@keyframes waves-spin { to { transform: rotate(1turn); } }
@media (prefers-reduced-motion: no-preference) {
  .waves-tab .waves-icon--spinner { animation: waves-spin 1.2s linear infinite; }
}
`;

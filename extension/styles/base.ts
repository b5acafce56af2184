/** Argo CD's palette, a reset of what its global styles do to plain elements, and the small shared parts. */
export const BASE = `
.waves-tab {
  --waves-surface: #fff; --waves-inset: #eff3f5; --waves-line: #dee6eb; --waves-shadow: rgba(143, 164, 177, .45);
  --waves-text: #363c4a; --waves-muted: #586874; --waves-link: #006f8a;
  --waves-mono: ui-monospace, SFMono-Regular, Menlo, Consolas, monospace;
  color: var(--waves-text); font-size: 14px; line-height: 1.45; text-align: left; overflow-wrap: anywhere;
}
.theme-dark .waves-tab {
  --waves-surface: #303237; --waves-inset: #232427; --waves-line: #495763; --waves-shadow: rgba(0, 0, 0, .55);
  --waves-text: #f8fbfb; --waves-muted: #b4c2cc; --waves-link: #5fd3e1; color-scheme: dark;
}
.waves-tab .waves-tone--success { --waves-tone: #18be94; }
.waves-tab .waves-tone--running { --waves-tone: #0dadea; }
.waves-tab .waves-tone--warning { --waves-tone: #f4c030; }
.waves-tab .waves-tone--failure { --waves-tone: #e96d76; }
.waves-tab .waves-tone--suspended { --waves-tone: #766f94; }
.waves-tab .waves-tone--neutral { --waves-tone: #8fa4b1; }
.theme-dark .waves-tab .waves-tone--suspended { --waves-tone: #9c94c0; }

.waves-tab * { box-sizing: border-box; }
.waves-tab h3, .waves-tab p, .waves-tab ol, .waves-tab ul, .waves-tab dl, .waves-tab dt, .waves-tab dd {
  margin: 0; padding: 0; color: inherit; font: inherit; list-style: none;
}
.waves-tab h3 { font-size: 16px; font-weight: 500; }
.waves-tab strong { font-weight: 500; }
.waves-tab a { color: var(--waves-link); font-weight: 500; line-height: inherit; text-decoration: none; }
.waves-tab a:hover { text-decoration: underline; }
.waves-tab :focus-visible { outline: 2px solid var(--waves-link); outline-offset: 2px; }
.waves-tab code, .waves-tab pre {
  border: 0; border-radius: 4px; background: var(--waves-inset); color: inherit; font: 12.5px/1.5 var(--waves-mono);
}
.waves-tab code { padding: 1px 4px; }
.waves-tab pre { margin: 10px 0; padding: 10px 14px; white-space: pre-wrap; }
.waves-tab pre:last-child { margin-bottom: 2px; }

.waves-tab .waves-box { border-radius: 4px; background: var(--waves-surface); box-shadow: 0 1px 3px var(--waves-shadow); }
.waves-tab .waves-line { display: flex; gap: 8px; align-items: flex-start; justify-content: space-between; }
.waves-tab .waves-muted { color: var(--waves-muted); font-size: 12px; }
.waves-tab .waves-clip { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
.waves-tab .waves-revision { font-family: var(--waves-mono); }
.waves-tab .waves-label, .waves-tab .waves-facts dt {
  color: var(--waves-muted); font-size: 11px; font-weight: 500; letter-spacing: .04em; line-height: 20px; text-transform: uppercase;
}
.waves-tab .waves-button {
  padding: 5px 14px; border: 1px solid var(--waves-link); border-radius: 24px; background: none; cursor: pointer;
  color: var(--waves-link); font: inherit; font-size: 12px; font-weight: 500; white-space: nowrap;
}
.waves-tab .waves-button:hover { background: var(--waves-surface); }

.waves-tab .waves-status { display: inline-flex; flex: none; gap: .4em; align-items: center; }
.waves-tab .waves-icon { flex: none; width: 1.05em; height: 1.05em; }
.waves-tab .waves-icon circle { fill: var(--waves-tone); }
.waves-tab .waves-icon path { fill: none; stroke: var(--waves-tone); stroke-width: 2; stroke-linecap: round; stroke-linejoin: round; }
.waves-tab .waves-icon circle + path { stroke: var(--waves-surface); stroke-width: 1.7; }
.waves-tab .waves-icon--eye circle + path { stroke-width: 1.3; }
@keyframes waves-spin { to { transform: rotate(1turn); } }
@media (prefers-reduced-motion: no-preference) {
  .waves-tab .waves-icon--spinner { animation: waves-spin 1.2s linear infinite; }
}
`;

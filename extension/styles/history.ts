/** Earlier rollouts, their timelines, and who did what. */
export const HISTORY = `
.waves-tab .waves-past { container-type: inline-size; border-left: 4px solid var(--waves-tone); font-size: 13px; }
.waves-tab .waves-past > button {
  display: grid; grid-template-columns: 12px 1fr 1.1fr 1.3fr 1.5fr 1.1fr 64px; gap: 10px; align-items: center; width: 100%; padding: 11px 20px 11px 14px;
}
.waves-tab .waves-past > button > :last-child { text-align: right; }
.waves-tab .waves-past > button > .waves-icon { color: var(--waves-muted); font-size: 12px; }
.waves-tab .waves-past > [aria-expanded=true] > .waves-icon { transform: rotate(90deg); }
.waves-tab .waves-past > button strong { font-size: 14px; }
.waves-tab .waves-past > button strong .waves-clip { display: block; width: 0; min-width: 100%; }
.waves-tab .waves-past > button:hover strong { color: var(--waves-link); }
.waves-tab .waves-story { display: grid; gap: 12px; padding: 12px 20px 16px 36px; border-top: 1px solid var(--waves-line); }
.waves-tab .waves-kept { margin-top: -6px; padding: 0 20px 10px 36px; font-size: 12px; }
.waves-tab .waves-aside { font-size: 12px; }
.waves-tab .waves-went { margin-top: 4px; overflow-wrap: anywhere; }

.waves-tab .waves-timeline { width: 100%; table-layout: fixed; border-collapse: collapse; }
.waves-tab .waves-timeline thead { color: var(--waves-muted); font-size: 12px; }
.waves-tab .waves-timeline tr > :first-child { width: 98px; padding-right: 8px; }
.waves-tab .waves-timeline tr > :last-child { width: 240px; padding-left: 20px; }
.waves-tab .waves-track {
  position: relative; height: 26px; margin-right: 3px; border-right: 1px solid var(--waves-line);
  background: linear-gradient(90deg, var(--waves-line) 1px, transparent 1px) 0 0 / 25% 100%;
}
.waves-tab .waves-track span { position: absolute; top: 6px; min-width: 3px; height: 14px; border-radius: 3px; background: var(--waves-tone); }
.waves-tab .waves-track .waves-track-wait {
  border-radius: 3px 0 0 3px; background: repeating-linear-gradient(135deg, #f4c030 0 4px, color-mix(in srgb, #f4c030 40%, var(--waves-surface)) 4px 8px);
}

.waves-tab .waves-audit { container-type: inline-size; }
.waves-tab .waves-audit li { display: grid; grid-template-columns: 110px minmax(0, 1fr) auto; gap: 16px; align-items: baseline; padding: 9px 20px; font-size: 13px; }
.waves-tab .waves-audit li + li { border-top: 1px solid var(--waves-line); }
.waves-tab .waves-audit q { margin-left: 6px; color: var(--waves-muted); }
@container (max-width: 520px) {
  .waves-tab .waves-past > button { grid-template-columns: 12px 1fr 1fr; gap: 2px 10px; }
  .waves-tab .waves-past > button > .waves-icon { grid-row: span 3; }
  .waves-tab .waves-past > button > :last-child { text-align: left; }
  .waves-tab .waves-story { padding: 12px; }
  .waves-tab .waves-timeline tr > :first-child { width: 76px; }
  .waves-tab .waves-timeline tr > :last-child { width: 140px; padding-left: 10px; }
  .waves-tab .waves-timeline thead span:nth-child(2) { display: none; }
  .waves-tab .waves-audit li { grid-template-columns: minmax(0, 1fr); gap: 0; }
}
`;

/** The waves, their gates, and the Applications' cards and cells. */
export const FLOW = `
.waves-tab .waves-filters { display: flex; flex-wrap: wrap; gap: 8px 14px; align-items: center; }
.waves-tab .waves-search { position: relative; color: var(--waves-muted); }
.waves-tab .waves-search .waves-icon { position: absolute; top: 9px; left: 10px; }
.waves-tab .waves-search input { width: 240px; height: 32px; padding: 0 8px 0 32px; border: 1px solid var(--waves-edge); border-radius: 7px; background: var(--waves-surface); color: var(--waves-text); font-size: 13px; }
.waves-tab .waves-chips, .waves-tab .waves-index { display: flex; flex-wrap: wrap; gap: 6px; font-size: 13px; }
.waves-tab .waves-chips button, .waves-tab .waves-index button {
  display: flex; gap: 6px; align-items: center; height: 28px; padding: 0 12px 0 8px; border: 1px solid var(--waves-line); border-radius: 14px; background: var(--waves-surface);
}
.waves-tab :is(.waves-chips, .waves-index) button:hover { border-color: var(--waves-edge); }
.waves-tab :is(.waves-chips, .waves-index) button[aria-pressed=true] {
  border-color: var(--waves-link); background: color-mix(in srgb, #1fbdd0 14%, var(--waves-surface)); box-shadow: inset 0 0 0 1px var(--waves-link);
}
.waves-tab .waves-index { flex: 1; gap: 4px; min-width: 0; }
.waves-tab .waves-index button { min-width: 52px; max-width: 170px; padding: 0 8px 0 7px; border-radius: 4px; }
.waves-tab .waves-index button[aria-pressed=true] { border-color: #1fbdd0; box-shadow: inset 0 -3px #1fbdd0; }

.waves-tab .waves-flow { display: grid; grid: auto auto / auto-flow auto minmax(0, 1fr); row-gap: 10px; }
.waves-tab .waves-wave { display: grid; grid: subgrid / subgrid; grid-area: span 2 / span 2; }
.waves-tab .waves-wave > :not(.waves-gate) { grid-column: 2; }
.waves-tab .waves-gate {
  display: grid; place-items: center; width: 36px; font-size: 22px;
  background: linear-gradient(var(--waves-edge), var(--waves-edge)) center / 100% 1px no-repeat;
}
.waves-tab .waves-gate--none { font-size: 13px; }
.waves-tab .waves-gate--none .waves-icon { margin-left: 3px; }
.waves-tab .waves-gate--awaited .waves-icon { border-radius: 50%; box-shadow: 0 0 0 4px rgba(244, 192, 48, .3); }
.waves-tab .waves-wave:first-child .waves-gate--none { display: none; }
.waves-tab .waves-wave-head { padding: 8px 12px 10px; border-top: 4px solid var(--waves-tone); font-size: 13px; }
.waves-tab .waves-wave-head .waves-line { white-space: nowrap; }
.waves-tab .waves-wave-head h2 { font-size: 18px; }
.waves-tab .waves-stops { display: flex; flex-wrap: wrap; gap: 0 10px; font-size: 12px; font-weight: 500; }
.waves-tab .waves-awaited { font-size: 12px; font-weight: 500; }

.waves-tab .waves-cards { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(240px, 100%), 1fr)); gap: 8px; }
.waves-tab .waves-wave .waves-cards { grid-template-columns: repeat(auto-fit, minmax(min(240px, 100%), 1fr)); }
.waves-tab .waves-card { container-type: inline-size; position: relative; padding: 6px 10px 9px; border-left: 4px solid var(--waves-tone); font-size: 12px; }
.waves-tab .waves-card > .waves-line { align-items: flex-start; margin-right: -6px; }
.waves-tab .waves-card > .waves-line a { padding: 2px 0; font-size: 14px; font-weight: 500; }
.waves-tab .waves-card-state { display: flex; flex-wrap: wrap; gap: 2px 6px; align-items: center; margin-bottom: 4px; }
.waves-tab .waves-card-state .waves-status { font-size: 13px; font-weight: 500; }
.waves-tab .waves-card .waves-pairs { gap: 1px 10px; }
.waves-tab .waves-pairs:has(a.waves-revision) { align-items: baseline; }
.waves-tab .waves-pairs dd:has(> a.waves-revision) { min-height: 24px; line-height: 24px; }
.waves-tab .waves-notice p a { text-decoration: underline; }
.waves-tab .waves-card dd { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
.waves-tab .waves-card .waves-why { margin-top: 6px; }
.waves-tab .waves-card .waves-why p { display: -webkit-box; overflow: hidden; -webkit-box-orient: vertical; -webkit-line-clamp: 4; }
.waves-tab .waves-card.waves-tone--success .waves-why { background: rgba(244, 192, 48, .14); }
.waves-tab .waves-card.waves-tone--neutral .waves-why { margin-top: 4px; padding: 0; background: none; color: var(--waves-muted); }
.waves-tab .waves-card.waves-tone--neutral .waves-why p { -webkit-line-clamp: 2; }
@container (max-width: 230px) {
  .waves-tab .waves-card dt:first-child { position: absolute; clip-path: inset(50%); }
  .waves-tab .waves-card .waves-verdicts { grid-column: 1 / -1; }
}
.waves-tab .waves-verdicts { display: flex; flex-wrap: wrap; gap: 0 10px; }
.waves-tab :is(.waves-pairs, .waves-released, .waves-open) a { text-decoration: underline dotted; text-underline-offset: 2px; }
.waves-tab [aria-current] { box-shadow: 0 0 0 2px var(--waves-link); }

.waves-tab .waves-grid { padding: 8px; }
.waves-tab .waves-cells { display: grid; grid-template-columns: repeat(auto-fill, minmax(24px, 1fr)); gap: 2px; }
.waves-tab .waves-cells button { display: grid; place-items: center; height: 24px; border-radius: 3px; background: color-mix(in srgb, var(--waves-tone) 14%, var(--waves-surface)); }
.waves-tab .waves-focused { display: none; margin-top: 6px; font-size: 12px; }
.waves-tab .waves-cells:has(:focus-visible) + .waves-focused { display: block; }
.waves-tab .waves-stopped-by { display: -webkit-box; overflow: hidden; -webkit-box-orient: vertical; -webkit-line-clamp: 3; }
.waves-tab .waves-dialog .waves-stopped-by { display: block; }
.waves-tab .waves-behind { flex-wrap: wrap; }
.waves-tab .waves-behind .waves-button { min-width: 0; }
.waves-tab .waves-cells .waves-icon { animation: none; }
.waves-tab .waves-rows { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(200px, 100%), 1fr)); }
.waves-tab .waves-rows button { display: flex; gap: 8px; align-items: center; height: 26px; padding: 0 6px; border-radius: 3px; font-size: 13px; }
.waves-tab .waves-rows .waves-clip { direction: rtl; }
.waves-tab .waves-grid [role=group] button:hover { background: color-mix(in srgb, var(--waves-tone) 32%, var(--waves-surface)); }
.waves-tab .waves-pager { display: flex; align-items: center; justify-content: space-between; margin-top: 6px; }
`;

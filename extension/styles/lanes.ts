/** The grid of lanes by waves, the way back to it, and the list of lanes to approve. */
export const LANES = `
.waves-tab .waves-lane-bar { display: flex; gap: 16px; align-items: baseline; margin-bottom: 10px; }
.waves-tab .waves-lane-bar button { flex: none; min-height: 24px; }
.waves-tab .waves-lane-bar h2 { min-width: 0; padding-left: 16px; border-left: 1px solid var(--waves-edge); outline: 0; font-size: 18px; }

.waves-tab .waves-lanes { container-type: inline-size; font-size: 13px; }
.waves-tab .waves-lanes .waves-pager { margin: 0; padding: 6px 12px; border-top: 1px solid var(--waves-line); }
.waves-tab .waves-scroll { overflow-x: auto; border-radius: 4px; }
.waves-tab .waves-lanes table { width: 100%; margin: 0; border-collapse: separate; border-spacing: 0; }
.waves-tab .waves-lanes :is(th, td) { min-width: 124px; padding: 6px 12px; vertical-align: top; }
.waves-tab .waves-lanes tbody :is(th, td) { border-top: 1px solid var(--waves-line); }
.waves-tab .waves-lanes thead th { padding-top: 8px; font-size: 14px; font-weight: 500; line-height: 24px; }
.waves-tab .waves-lanes thead .waves-line { justify-content: flex-start; max-width: 200px; }
.waves-tab .waves-lanes th:first-child {
  position: sticky; left: 0; width: 34%; min-width: 240px; max-width: 0; border-left: 4px solid var(--waves-tone, transparent);
  border-right: 1px solid var(--waves-line); background: var(--waves-surface);
}
.waves-tab .waves-lanes th .waves-muted { display: -webkit-box; overflow: hidden; -webkit-box-orient: vertical; -webkit-line-clamp: 2; }
.waves-tab .waves-lanes td:is(.waves-tone--failure, .waves-tone--warning, .waves-tone--running) { background: color-mix(in srgb, var(--waves-tone) 12%, var(--waves-surface)); }
.waves-tab .waves-lanes td .waves-status { margin-top: 2px; }
.waves-tab .waves-lanes .waves-revision { font-size: 12px; }
.waves-tab .waves-lanes .waves-icon { animation: none; }
.waves-tab .waves-lane-name { display: flex; gap: 10px; align-items: center; }
.waves-tab .waves-lane-name button { min-width: 24px; height: 24px; margin-right: auto; font-size: 14px; }
.waves-tab .waves-lane-name .waves-status { flex: none; }
@container (max-width: 560px) {
  .waves-tab .waves-lanes :is(table, thead, tbody) { display: block; }
  .waves-tab .waves-lanes tr { display: flex; flex-wrap: wrap; border-left: 4px solid var(--waves-tone, transparent); }
  .waves-tab .waves-lanes :is(th, td) { flex: 1 1 90px; min-width: 0; padding: 6px 8px; }
  .waves-tab .waves-lanes th:first-child { position: static; flex-basis: 100%; width: auto; min-width: 0; max-width: none; border-inline: 0; }
  .waves-tab .waves-lanes thead th:first-child { position: absolute; clip-path: inset(50%); }
  .waves-tab .waves-lanes tbody td { padding-right: 2px; border-top: 0; font-size: 12px; }
  .waves-tab .waves-lanes td::before { content: attr(data-wave); display: block; color: var(--waves-muted); font-weight: 600; }
}

.waves-tab .waves-approvals { max-height: 38vh; overflow-y: auto; border-block: 1px solid var(--waves-line); font-size: 13px; }
.waves-tab .waves-approvals li { padding: 5px 8px 5px 0; }
.waves-tab .waves-approvals li + li { border-top: 1px solid var(--waves-line); }
.waves-tab .waves-approvals .waves-revision { flex: none; max-width: 60%; margin-left: auto; }
.waves-tab .waves-approvals :is(.waves-status, .waves-muted) { margin-left: 24px; }
`;

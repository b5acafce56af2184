/** The list of sets, which only the overview page has. */
export const OVERVIEW = `
.waves-tab .waves-page { max-width: 1400px; margin: 0 auto; padding: 20px; }
.waves-tab .waves-page > .waves-lane-bar a { flex: none; }
.waves-tab .waves-sets { container-type: inline-size; }
.waves-tab .waves-sets .waves-pager { margin: 0; padding: 6px 12px; border-top: 1px solid var(--waves-line); }
.waves-tab .waves-set { display: grid; grid-template-columns: minmax(0, 1fr) minmax(0, 4.5fr); gap: 6px 20px; padding: 10px 16px 10px 12px; border-left: 4px solid var(--waves-tone, transparent); }
.waves-tab .waves-set + .waves-set { border-top: 1px solid var(--waves-line); }
.waves-tab .waves-set .waves-link { display: inline-block; min-width: 24px; font-size: 15px; line-height: 24px; }
.waves-tab .waves-set .waves-icon { animation: none; }
.waves-tab .waves-set-state { display: grid; grid-template-columns: 130px minmax(0, 1fr) 190px; gap: 2px 16px; padding-top: 2px; }
.waves-tab .waves-set-marks { display: flex; flex-wrap: wrap; gap: 0 10px; align-content: flex-start; font-weight: 500; }
.waves-tab .waves-set-reason { display: -webkit-box; overflow: hidden; -webkit-box-orient: vertical; -webkit-line-clamp: 3; }
.waves-tab .waves-set-waves, .waves-tab .waves-set-rollout { display: flex; flex-wrap: wrap; gap: 0 12px; }
.waves-tab .waves-set-rollout { gap: 0 8px; line-height: 24px; }
@container (max-width: 860px) {
  .waves-tab .waves-set { grid-template-columns: minmax(0, 1fr); }
}
@container (max-width: 620px) {
  .waves-tab .waves-set-state { grid-template-columns: minmax(0, 1fr); }
}
`;

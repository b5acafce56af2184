/** The list of the rollouts in flight. */
export const IN_FLIGHT = `
.waves-tab .waves-flight { container-type: inline-size; font-size: 13px; }
.waves-tab .waves-flight-head { display: flex; flex-wrap: wrap; gap: 2px 20px; align-items: center; justify-content: space-between; padding: 8px 20px; }
.waves-tab .waves-stage { display: grid; grid-template-columns: 210px minmax(0, 1fr); gap: 0 28px; align-items: start; padding: 2px 12px 2px 20px; border-top: 1px solid var(--waves-line); }
.waves-tab .waves-stage-wave { display: flex; flex-wrap: wrap; gap: 0 10px; align-items: baseline; justify-content: space-between; padding: 5px 0; }
.waves-tab .waves-stage .waves-link { min-height: 28px; }
.waves-tab .waves-open { display: grid; grid-template-columns: 160px 165px minmax(0, 1fr) auto 24px; gap: 0 10px; align-items: center; min-height: 32px; }
.waves-tab .waves-open .waves-button { max-width: 200px; padding: 3px 12px; font-size: 12px; }
@container (max-width: 860px) {
  .waves-tab .waves-stage { grid-template-columns: minmax(0, 1fr); }
  .waves-tab .waves-stage-wave { justify-content: flex-start; }
}
@container (max-width: 640px) {
  .waves-tab .waves-flight-head, .waves-tab .waves-stage { padding-inline: 12px; }
  .waves-tab .waves-open { display: flex; flex-wrap: wrap; gap: 2px 10px; position: relative; padding: 5px 26px 5px 0; border-top: 1px dotted var(--waves-line); }
  .waves-tab .waves-open > .waves-muted { flex: 1 1 100%; white-space: normal; }
  .waves-tab .waves-open > .waves-icon-button { position: absolute; top: 3px; right: 0; }
  .waves-tab .waves-open .waves-tip { right: auto; left: 0; max-width: 200px; }
}
`;

/** What stands above the waves: the top line, notices and the how-to. */
export const SUMMARY = `
.waves-tab .waves-set { display: flex; flex-direction: column; gap: 12px; }
.waves-tab .waves-set > .waves-button { align-self: flex-start; }
.waves-tab .waves-set--stale { margin-top: 12px; filter: grayscale(.85); }
.waves-tab .waves-set--stale .waves-icon--spinner { animation: none; }
.waves-tab .waves-loading { padding: 40px; text-align: center; }

.waves-tab .waves-top { padding: 16px 20px; }
.waves-tab .waves-facts { display: flex; gap: 20px; }
.waves-tab .waves-facts > div { flex: 1 1 auto; min-width: 0; }
.waves-tab .waves-facts > div:first-child { flex: 1.5 1 0; min-width: min-content; }
.waves-tab .waves-facts > div + div { flex: 1 1 0; min-width: min-content; padding-left: 20px; border-left: 1px solid var(--waves-line); }
.waves-tab .waves-figure { display: flex; flex-wrap: wrap; gap: 0 12px; font-size: 21px; line-height: 32px; white-space: nowrap; }
.waves-tab .waves-figure .waves-revision { font-size: 18px; white-space: normal; }
.waves-tab .waves-bar { display: flex; gap: 4px; margin-top: 14px; }
.waves-tab .waves-bar:empty { display: none; }
.waves-tab .waves-bar div { display: flex; flex: 1; height: 6px; overflow: hidden; border-radius: 3px; background: var(--waves-line); }
.waves-tab .waves-bar span { min-width: 3px; background: var(--waves-tone); }
.waves-tab .waves-bar .waves-tone--neutral { background: none; }
.waves-tab .waves-reason { display: flex; flex-wrap: wrap; gap: 6px 8px; align-items: center; margin-top: 12px; }
.waves-tab .waves-reason p { flex: 1 1 300px; font-size: 15px; }
.waves-tab .waves-reason .waves-status { padding: 2px 10px 2px 6px; border-radius: 12px; background: var(--waves-inset); font-size: 13px; }

.waves-tab .waves-notice { display: flex; gap: 12px; padding: 12px 20px 12px 16px; border-left: 4px solid var(--waves-tone); }
.waves-tab .waves-notice > .waves-icon { width: 18px; height: 18px; margin-top: 1px; }
.waves-tab .waves-notice > div { flex: 1; min-width: 0; }
.waves-tab .waves-notice p { white-space: pre-wrap; }
.waves-tab .waves-notice p + p { margin-top: 6px; }
.waves-tab .waves-notice[role=note] > div { display: flex; gap: 10px; }
.waves-tab .waves-notice[role=note] strong { flex: none; }
.waves-tab .waves-notice[role=alert] { background: color-mix(in srgb, var(--waves-tone) 12%, var(--waves-surface)); }
.waves-tab .waves-notice[role=alert] > div > strong { display: block; margin-bottom: 2px; font-size: 16px; line-height: 20px; }
.waves-tab .waves-notice[role=alert] code, .waves-tab .waves-notice[role=alert] pre { background: var(--waves-surface); }
.waves-tab .waves-how-to { padding: 16px 20px; }
`;

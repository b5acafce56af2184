/** What stands above the waves, and the item in an Application's status panel. */
export const SUMMARY = `
.waves-tab .waves-title { margin-bottom: 16px; font-size: 22px; font-weight: 500; }
.waves-tab .waves-title span { color: var(--waves-muted); font-size: 14px; font-weight: 400; }
.waves-tab .waves-stale { margin-top: 14px; filter: grayscale(.85); }
.waves-tab .waves-stale .waves-icon--spinner { animation: none; }

.waves-tab .waves-facts { display: flex; padding: 16px 0 14px; }
.waves-tab .waves-facts > div { flex: 1 1 0; min-width: 0; padding: 0 20px; }
.waves-tab .waves-facts > div:first-child { flex-grow: 1.35; }
.waves-tab .waves-facts > div + div { border-left: 1px solid var(--waves-line); }
.waves-tab .waves-top { container-type: inline-size; }
@container (max-width: 860px) {
  .waves-tab .waves-facts > div { padding-right: 10px; }
  .waves-tab .waves-facts .waves-figure { font-size: 18px; line-height: 28px; }
}
@container (max-width: 620px) {
  .waves-tab .waves-facts { display: grid; grid-template-columns: repeat(auto-fit, minmax(150px, 1fr)); gap: 12px 0; }
  .waves-tab .waves-facts > div + div { border-left: 0; }
}
.waves-tab .waves-bar { display: flex; gap: 4px; margin: 0 20px 16px; }
.waves-tab .waves-bar div { display: flex; flex: 1; height: 6px; overflow: hidden; border-radius: 3px; background: var(--waves-line); }
.waves-tab .waves-bar span { min-width: 3px; background: var(--waves-tone); }
.waves-tab .waves-bar .waves-tone--neutral { background: none; }
.waves-tab .waves-blocker {
  display: flex; flex-wrap: wrap; gap: 10px 20px; align-items: center; justify-content: flex-end; min-height: 66px; padding: 10px 20px;
  border-top: 1px solid var(--waves-line); border-radius: 0 0 4px 4px;
}
.waves-tab .waves-blocker--calling { border-color: transparent; background: color-mix(in srgb, var(--waves-tone) 12%, var(--waves-surface)); }
.waves-tab .waves-blocker > [role=status] { flex: 1 1 260px; min-width: 0; }
.waves-tab .waves-blocker p { display: -webkit-box; overflow: hidden; font-size: 15px; -webkit-box-orient: vertical; -webkit-line-clamp: 5; }
.waves-tab .waves-blocker .waves-stopped-by { font-size: 13px; }
.waves-tab .waves-blocker .waves-status { margin: 3px 14px 0 0; font-size: 13px; }

.waves-tab .waves-sections { display: flex; align-items: center; justify-content: space-between; border-bottom: 1px solid var(--waves-edge); color: var(--waves-muted); font-size: 12px; }
.waves-tab [role=tab] { margin-bottom: -1px; padding: 6px 22px 8px; border-bottom: 3px solid transparent; font-size: 13px; font-weight: 500; text-transform: uppercase; }
.waves-tab [role=tab]:hover { color: var(--waves-text); }
.waves-tab [role=tab][aria-selected=true] { border-color: #1fbdd0; color: var(--waves-link); }
.waves-tab .waves-live { white-space: nowrap; }
.waves-tab .waves-live::before { content: ''; display: inline-block; width: 7px; height: 7px; margin: 0 6px 1px 0; border-radius: 50%; background: #18be94; }

.waves-tab .waves-notice { display: flex; gap: 12px; padding: 12px 20px 12px 16px; border-left: 4px solid var(--waves-tone); }
.waves-tab .waves-notice > .waves-icon { width: 18px; height: 18px; margin-top: 1px; }
.waves-tab .waves-notice > div { flex: 1; min-width: 0; }
.waves-tab .waves-notice p { white-space: pre-wrap; }
.waves-tab .waves-notice > div > .waves-column { flex-basis: 100%; margin-top: 2px; }
.waves-tab .waves-bullets > li { margin-left: 18px; list-style: disc; }
.waves-tab .waves-notice p + p { margin-top: 6px; }
.waves-tab .waves-notice[role=note] > div { display: flex; flex-wrap: wrap; gap: 0 10px; }
.waves-tab .waves-notice[role=note] strong { font-weight: 600; }
.waves-tab .waves-notice[role=alert] { background: color-mix(in srgb, var(--waves-tone) 12%, var(--waves-surface)); }
.waves-tab .waves-notice[role=alert] > div > strong { display: block; margin-bottom: 2px; font-size: 16px; line-height: 20px; }
.waves-tab .waves-notice[role=alert] :is(code, pre) { background: var(--waves-surface); }

.waves-tab .waves-item { width: 230px; font-size: 12px; line-height: 1.25; }
.waves-tab .waves-item button { display: grid; }
.waves-tab .waves-item button:hover strong { text-decoration: underline; }
.waves-tab .waves-item .waves-status { margin-bottom: 4px; font-size: 22px; font-weight: 500; line-height: 31px; }
.waves-tab .waves-item .waves-icon { width: 20px; }
.waves-tab .waves-item strong { color: var(--waves-link); font-size: 14px; }
.waves-tab .waves-item p { display: -webkit-box; margin-top: 4px; overflow: hidden; color: var(--waves-muted); -webkit-box-orient: vertical; -webkit-line-clamp: 2; }
`;

/** The waves and the Applications' cards. */
export const FLOW = `
.waves-tab .waves-flow { position: relative; display: flex; gap: 22px; margin: 2px -4px 0; padding: 4px 4px 10px; overflow-x: auto; }
.waves-tab .waves-wave { position: relative; flex: 1 0 200px; min-width: 0; }
.waves-tab .waves-wave--wide { flex-grow: 4; }
.waves-tab .waves-wave + .waves-wave::before {
  content: ''; position: absolute; top: 48px; left: -18px; width: 9px; height: 9px;
  border: solid #8fa4b1; border-width: 2px 2px 0 0; transform: rotate(45deg);
}
.waves-tab .waves-wave-head { margin-bottom: 10px; padding: 8px 12px 10px; border-top: 4px solid var(--waves-tone); font-size: 13px; }
.waves-tab .waves-wave-head h3 { overflow: hidden; font-size: 18px; text-overflow: ellipsis; white-space: nowrap; }

.waves-tab .waves-cards { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(230px, 100%), 1fr)); gap: 8px; }
.waves-tab .waves-card { padding: 8px 12px 8px 10px; border-left: 4px solid var(--waves-tone); font-size: 12px; }
.waves-tab .waves-card a { font-size: 14px; line-height: 20px; }
.waves-tab .waves-card .waves-status { line-height: 20px; }
.waves-tab .waves-card .waves-icon { width: 14px; height: 14px; }
.waves-tab .waves-card dl { display: grid; grid-template-columns: auto minmax(0, 1fr); gap: 0 8px; }
.waves-tab .waves-card dt { color: var(--waves-muted); }
.waves-tab .waves-card dd { grid-column: 2; overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
.waves-tab .waves-card .waves-revision { font-size: 11px; line-height: 17px; white-space: normal; }
.waves-tab .waves-verdicts { display: flex; flex-wrap: wrap; gap: 0 10px; margin: 1px 0 4px; }
.waves-tab .waves-verdicts span::before {
  content: ''; display: inline-block; width: 8px; height: 8px; margin-right: 4px; border-radius: 50%; background: var(--waves-tone);
}
.waves-tab .waves-verdicts em { color: var(--waves-muted); font-style: normal; line-height: inherit; }
.waves-tab .waves-card-reason {
  margin-top: 6px; padding: 4px 8px; border-radius: 3px; white-space: pre-wrap;
  background: color-mix(in srgb, var(--waves-tone) 14%, var(--waves-surface));
}
.waves-tab .waves-card.waves-tone--neutral .waves-card-reason { margin-top: 4px; padding: 0; background: none; color: var(--waves-muted); }
.waves-tab .waves-more { align-items: center; justify-content: flex-start; margin-top: 10px; }

.waves-tab .waves-aside .waves-cards { margin-top: 8px; }
`;

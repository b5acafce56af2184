/** The rule editor and its preview. */
export const RULES = `
.waves-tab .waves-editor { display: grid; grid-template-columns: minmax(0, 6fr) minmax(0, 5fr); gap: 20px; align-items: start; }
.waves-tab .waves-draft { display: grid; grid-template-columns: minmax(0, 1fr); gap: 12px; padding: 14px 16px; }
.waves-tab .waves-draft > [role=status]:empty { margin-top: -12px; }
.waves-tab .waves-annotation label { display: block; margin-bottom: 4px; color: var(--waves-muted); font-size: 12px; font-weight: 500; }
.waves-tab .waves-annotation li { display: flex; gap: 8px; margin-top: 6px; font-size: 13px; }
.waves-tab .waves-annotation li .waves-icon { margin-top: 3px; }
.waves-tab .waves-code { position: relative; display: flex; border: 1px solid var(--waves-edge); border-radius: 4px; font: 13px/1.5 var(--waves-mono); }
.waves-tab .waves-code:focus-within { border-color: var(--waves-link); box-shadow: 0 0 0 1px var(--waves-link); }
.waves-tab .waves-code > div { flex: none; min-width: 34px; padding: 8px; border-radius: 3px 0 0 3px; background: var(--waves-inset); color: var(--waves-muted); text-align: right; white-space: pre; }
.waves-tab .waves-code > span {
  position: absolute; right: 0; left: 0; height: 1.5em; margin-top: 8px; border-left: 3px solid var(--waves-tone); pointer-events: none;
  background: color-mix(in srgb, var(--waves-tone) 18%, transparent);
}
.waves-tab .waves-code textarea { position: relative; flex: 1; min-width: 0; padding: 8px 10px; overflow: auto hidden; outline: 0; resize: none; white-space: pre; }
.waves-tab .waves-by-hand { padding: 8px 10px; border-radius: 4px; background: var(--waves-inset); font: 12.5px/1.5 var(--waves-mono); resize: vertical; }
.waves-tab .waves-guide { font-size: 12px; }
.waves-tab .waves-guide summary { display: list-item; color: var(--waves-link); font-size: 13px; }
.waves-tab .waves-guide .waves-subhead { margin-top: 12px; }
.waves-tab .waves-guide .waves-pairs { grid-template-columns: minmax(0, 1fr) minmax(0, 1fr); gap: 6px 10px; margin-top: 4px; }
.waves-tab .waves-previewed { padding: 10px 14px 12px; }
.waves-tab .waves-previewed .waves-status { flex: none; font-size: 12px; }
.waves-tab .waves-previewed .waves-pairs { gap: 1px 10px; margin-top: 2px; font-size: 12px; }
.waves-tab .waves-number { display: inline-block; min-width: 20px; margin-right: 4px; padding: 0 4px; border-radius: 10px; background: #006f8a; color: #fff; font-size: 12px; line-height: 20px; text-align: center; }
`;

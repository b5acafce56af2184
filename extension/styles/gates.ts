/** A wave's checks and its bake. */
export const GATES = `
.waves-tab .waves-gates { display: grid; grid-template-columns: minmax(0, 1fr); gap: 10px; padding: 8px 12px 10px; font-size: 12px; }
.waves-tab .waves-gates .waves-label { font-size: 11px; }
.waves-tab .waves-gates li { display: grid; grid-template-columns: minmax(0, 1fr); gap: 3px; margin-top: 2px; }
.waves-tab .waves-gates li + li { margin-top: 7px; padding-top: 6px; border-top: 1px solid var(--waves-line); }
.waves-tab .waves-gates strong { font-size: 13px; }
.waves-tab .waves-gates .waves-line > :last-child:not(:first-child) { flex: none; }
.waves-tab .waves-gates .waves-pairs { gap: 1px 10px; align-items: baseline; }
.waves-tab .waves-gates dd > * { vertical-align: top; white-space: nowrap; }
.waves-tab .waves-gates summary { display: list-item; overflow: hidden; padding: 0 6px; border-radius: 4px; background: var(--waves-inset); font: 11px/24px var(--waves-mono); text-overflow: ellipsis; white-space: nowrap; }
.waves-tab .waves-gates [open] summary { padding: 3px 6px; line-height: 18px; white-space: pre-wrap; }
.waves-tab .waves-gates .waves-link { min-height: 24px; }
.waves-tab .waves-meter { flex: 1; height: 6px; overflow: hidden; border-radius: 3px; background: var(--waves-line); }
.waves-tab .waves-meter span { display: block; height: 100%; background: #0dadea; }
.waves-tab [role=timer] { font-weight: 500; font-variant-numeric: tabular-nums; }
`;

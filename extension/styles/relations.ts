/** A group's sets, the folded corner that marks what belongs to this one, and dependencies. */
export const RELATIONS = `
.waves-tab .waves-own { position: relative; }
.waves-tab .waves-own::before {
  content: ''; position: absolute; top: 0; left: 0; width: 9px; height: 9px; background: var(--waves-text); clip-path: polygon(0 0, 100% 0, 0 100%);
}
.waves-tab .waves-card.waves-own::before { width: 12px; height: 12px; }
.waves-tab .waves-cells .waves-own::before { width: 7px; height: 7px; }
.waves-tab .waves-card.waves-own .waves-set { color: var(--waves-text); font-weight: 600; }
.waves-tab .waves-rows .waves-badge { flex: 0 1 auto; max-width: 45%; margin-left: auto; overflow: hidden; text-overflow: ellipsis; }

.waves-tab .waves-group { display: flex; flex-wrap: wrap; gap: 6px 24px; align-items: center; padding: 10px 20px; }
.waves-tab .waves-group ul { display: flex; flex: 1 1 300px; flex-wrap: wrap; gap: 6px; font-size: 13px; }
.waves-tab .waves-group li { display: flex; gap: 8px; align-items: center; padding: 3px 10px; border: 1px solid var(--waves-line); border-radius: 4px; }
.waves-tab .waves-group li > :last-child { flex: none; }

.waves-tab .waves-dependency > .waves-line strong { padding: 2px 0; font-size: 14px; }
.waves-tab .waves-dependency ul li { display: flex; flex-wrap: wrap; gap: 0 10px; align-items: center; justify-content: space-between; margin-top: 4px; }
.waves-tab .waves-dependency ul a { padding: 4px 0; }
.waves-tab .waves-blocker .waves-advice p { margin-top: 2px; color: var(--waves-muted); font-size: 13px; }
`;

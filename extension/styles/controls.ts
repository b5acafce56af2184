/** Buttons, fields and dialogs. The filled buttons are a shade darker than Argo CD's, for contrast. */
export const CONTROLS = `
.waves-tab .waves-buttons { display: flex; flex-wrap: wrap; gap: 6px; }
.waves-tab .waves-tipped { position: relative; display: inline-flex; flex: none; max-width: 100%; }
.waves-tab .waves-button {
  max-width: 260px; padding: 7px 18px; border-radius: 24px; color: var(--waves-link); box-shadow: inset 0 0 0 1px #1fbdd0;
  font-size: 13px; font-weight: 500; line-height: 18px; text-transform: uppercase;
}
.waves-tab .waves-button span { display: block; overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
.waves-tab .waves-button--main, .waves-tab .waves-button:hover { background: #006f8a; color: #fff; box-shadow: none; }
.waves-tab .waves-button--main:hover { background: #004c67; }
.waves-tab .waves-button--danger { background: #c04b4f; color: #fff; box-shadow: none; }
.waves-tab .waves-button--danger:hover { background: #a23a3e; }
.theme-dark .waves-tab .waves-button--main:not([aria-disabled]) { background: #1fbdd0; color: #100f0f; }
.theme-dark .waves-tab .waves-button--main:not([aria-disabled]):hover { background: #99e1ea; }
.waves-tab .waves-button[aria-disabled] { background: none; color: var(--waves-muted); box-shadow: inset 0 0 0 1px var(--waves-line); cursor: not-allowed; }
.waves-tab .waves-button--main[aria-disabled] { background: var(--waves-line); }
.waves-tab .waves-tip {
  display: none; position: absolute; z-index: 2; top: calc(100% + 4px); right: 0; width: max-content; max-width: 320px; padding: 6px 10px;
  border-radius: 4px; background: #0f2733; color: #fff; font-size: 12px; box-shadow: 0 2px 8px var(--waves-shadow);
}
.waves-tab .waves-tipped:is(:hover, :focus-within) .waves-tip { display: block; }
.waves-tab :is(.waves-dialog, .waves-draft) .waves-tip { top: auto; right: auto; bottom: calc(100% + 4px); left: 0; }
.waves-tab .waves-icon-button { display: grid; flex: none; place-items: center; width: 24px; height: 24px; border-radius: 50%; color: var(--waves-muted); font-size: 14px; }
.waves-tab .waves-icon-button:hover { background: var(--waves-line); color: var(--waves-text); }
.waves-tab .waves-icon-button[aria-disabled] { background: none; color: var(--waves-line); cursor: default; }

.waves-tab .waves-field { display: grid; grid-template-columns: minmax(0, 1fr); gap: 2px; color: var(--waves-muted); font-size: 12px; }
.waves-tab .waves-field :is(input, select) {
  height: 32px; border-bottom: 2px solid var(--waves-edge); border-radius: 0; outline: 0; background: var(--waves-surface); color: var(--waves-text); font-size: 14px;
}
.waves-tab .waves-field :is(input, select):focus { border-color: var(--waves-link); }
.waves-tab ::placeholder { color: var(--waves-muted); opacity: 1; }
.waves-tab .waves-check { display: flex; gap: 8px; align-items: center; }
.waves-tab .waves-check input { flex: none; width: 16px; height: 16px; accent-color: var(--waves-link); }

.waves-tab .waves-dialog {
  width: 580px; max-width: calc(100vw - 40px); margin: auto; padding: 0; border: 0; border-radius: 8px;
  background: var(--waves-surface); color: inherit; box-shadow: 3px 3px 20px var(--waves-shadow);
}
.waves-tab .waves-dialog::backdrop { background: rgba(222, 222, 222, .62); }
.theme-dark .waves-tab .waves-dialog::backdrop { background: rgba(70, 70, 70, .62); }
.waves-tab .waves-dialog-head { display: flex; gap: 16px; align-items: center; justify-content: space-between; padding: 18px 22px 18px 30px; background: var(--waves-inset); }
.waves-tab .waves-dialog-body { display: flex; flex-direction: column; gap: 14px; padding: 20px 30px 0; }
.waves-tab .waves-dialog-body .waves-notice { box-shadow: none; }
.waves-tab .waves-dialog-body .waves-why { padding: 8px 12px; }
.waves-tab .waves-dialog-foot { display: flex; flex-wrap: wrap; gap: 6px; align-items: center; padding: 24px 30px 26px; }
.waves-tab .waves-dialog-foot a { margin-left: auto; font-weight: 500; }
.waves-tab .waves-choices { padding-bottom: 26px; }
.waves-tab .waves-choice { display: grid; grid-template-columns: 110px minmax(0, 1fr); gap: 14px; align-items: center; }
.waves-tab .waves-choice .waves-button { flex: 1; text-align: center; }
.waves-tab .waves-subhead { font-size: 13px; font-weight: 500; }
`;

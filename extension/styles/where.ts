/** "Where is my commit?" */
export const WHERE = `
.waves-tab [role=tablist] { display: flex; flex-wrap: wrap; }
.waves-tab .waves-live { white-space: nowrap; }
.waves-tab .waves-where { container-type: inline-size; padding: 16px 20px; }
.waves-tab .waves-where .waves-field { max-width: 520px; }
.waves-tab .waves-where [role=status] { font-size: 15px; }
.waves-tab .waves-where ol li { display: grid; grid-template-columns: minmax(0, 1fr) 140px minmax(0, 3.5fr); gap: 2px 16px; padding: 8px 0; border-top: 1px solid var(--waves-line); }
@container (max-width: 560px) {
  .waves-tab .waves-where ol li { grid-template-columns: minmax(0, 1fr); }
}
`;

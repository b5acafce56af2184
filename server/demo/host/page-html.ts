const STYLES = `
body { margin: 0; font: 15px/1.5 Heebo, system-ui, sans-serif; }
.theme-light { --page: #eff3f5; --panel: #fff; --text: #363c4a; --muted: #586874; --line: #ccd6dd; --accent: #006f8a; }
.theme-dark { --page: #28292a; --panel: #303237; --text: #fff; --muted: #b4c2cc; --line: #495763; --accent: #1fbdd0; color-scheme: dark; }
.demo { min-height: 100vh; background: var(--page); color: var(--text); }
.demo-bar { display: flex; flex-wrap: wrap; gap: 12px 32px; align-items: center; padding: 14px 30px; background: #0f2733; color: #fff; }
.demo-about { flex: 1 1 320px; }
.demo-about h1 { margin: 0; font-size: 18px; font-weight: 500; }
.demo-about p { margin: 0; font-size: 13px; color: #b4c2cc; }
.demo-buttons { display: flex; flex-wrap: wrap; gap: 8px; }
.demo-buttons > * { padding: 8px 16px; border: 1px solid #8fa4b1; border-radius: 24px; background: #0f2733; font: inherit; font-size: 13px; font-weight: 500; color: #fff; cursor: pointer; }
.demo-buttons > :hover { filter: brightness(1.1); }
.demo-buttons > :focus-visible { outline: 2px solid #fff; outline-offset: 2px; }
.demo-sets { display: flex; flex-wrap: wrap; gap: 0 16px; }
.demo-sets a { padding: 2px 0; border-bottom: 2px solid transparent; font-size: 14px; color: #dee6eb; text-decoration: none; }
.demo-sets [aria-current] { border-color: #18be94; color: #fff; }
.demo-buttons :is(.demo-commit, .demo-platform-commit, .demo-services-commit) { border-color: transparent; background: #18be94; color: #0f2733; }
.demo-trouble { display: flex; flex: 1 0 100%; flex-wrap: wrap; gap: 8px 24px; align-items: center; min-width: 0; }
.demo-trouble button { padding: 3px 12px; border-color: #495763; font-size: 12px; font-weight: 400; color: #dee6eb; }
.demo main { max-width: 1280px; margin: 0 auto; padding: 18px 30px 30px; }
@media (max-width: 520px) { .demo main, .demo-bar { padding-inline: 12px; } }
.demo main .waves-page { padding: 0; }
.demo-heading { display: flex; flex-wrap: wrap; gap: 0 24px; overflow-wrap: anywhere; justify-content: space-between; align-items: baseline; margin-bottom: 14px; }
.demo-heading h2 { flex: none; margin: 0; font-size: 22px; font-weight: 400; }
.demo-heading small, .demo-heading span { margin-left: 8px; font-size: 13px; color: var(--muted); }
.demo-status-panel { display: flex; margin-bottom: 20px; padding: 12px 0; background: var(--panel); }
.demo-status-panel > * { margin: 0; padding: 0 20px; }
.demo-status-panel > p { max-width: 260px; border-right: 1px solid var(--line); font-size: 13px; color: var(--muted); }
.demo-status-panel > p a { color: var(--accent); }
`;

/** As in Argo CD, the extensions are a deferred script that runs after the page's own. */
export const PAGE_HTML = `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>argocd-waves demo (simulated fleet)</title>
    <base href="/">
    <link rel="icon" href="data:,">
    <style>${STYLES}</style>
    <script defer src="page.js"></script>
    <script defer src="extensions.js"></script>
  </head>
  <body>
    <noscript>The demo needs JavaScript.</noscript>
    <div id="app"></div>
  </body>
</html>
`;

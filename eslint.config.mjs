import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import typescript from 'typescript-eslint';

const PURE = 'This code decides; clocks, networks, files and logs belong to its callers.';

/** The folders of server/. Each imports only from those after it. */
const LAYERS =
  'cli demo api controller telemetry endpoints kube store engine convert plan argocd config runtime common client contract'.split(
    ' ',
  );
const ENGINE = 'commands history run prepare upkeep rollback relations gates sync memory model'.split(' ');
const PURE_FOLDERS = 'engine convert plan argocd config common contract'.split(' ');

const isPure = (folder) => PURE_FOLDERS.includes(folder);

function mayNotImport(folder, above, pure) {
  const patterns = [
    {
      regex: `^(\\.\\./)+(${['extension', ...above].join('|')})/`,
      message: 'Imports point one way: see the layout in docs/contributing.md.',
    },
  ];
  const outside = [
    'node:*',
    '!node:crypto',
    '!node:util',
    'express',
    'pino',
    'undici',
    '@kubernetes/*',
    '**/runtime/*',
  ];
  if (pure) patterns.push({ group: outside, message: PURE });
  return {
    files: [`${folder}/**/*.{ts,tsx}`],
    rules: { '@typescript-eslint/no-restricted-imports': ['error', { patterns }] },
  };
}

export default defineConfig(
  { ignores: ['dist/', 'coverage/', '.bench/'] },
  js.configs.recommended,
  typescript.configs.recommended,
  {
    files: ['*.js'],
    languageOptions: { globals: { require: 'readonly', module: 'writable', __dirname: 'readonly' } },
    rules: { '@typescript-eslint/no-require-imports': 'off' },
  },
  {
    files: ['server/**/*.{ts,tsx}', 'extension/**/*.{ts,tsx}'],
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
    },
  },
  ...LAYERS.map((folder, place) => mayNotImport(`server/${folder}`, LAYERS.slice(0, place), isPure(folder))),
  ...ENGINE.map((folder, place) =>
    mayNotImport(
      `server/engine/${folder}`,
      [...LAYERS.slice(0, LAYERS.indexOf('engine')), ...ENGINE.slice(0, place)],
      true,
    ),
  ),
  {
    files: ['extension/**/*.{ts,tsx}'],
    rules: {
      '@typescript-eslint/no-restricted-imports': [
        'error',
        {
          patterns: [
            { regex: '/server/(?!client/|contract/)', message: 'The tab imports only client/ and contract/.' },
          ],
        },
      ],
    },
  },
  {
    files: [...PURE_FOLDERS, 'api/access', 'api/view'].map((folder) => `server/${folder}/**/*.ts`),
    rules: {
      'no-restricted-globals': [
        'error',
        ...['console', 'fetch', 'performance', 'process', 'setInterval', 'setTimeout'].map((name) => ({
          name,
          message: PURE,
        })),
      ],
      'no-restricted-properties': [
        'error',
        { object: 'Date', property: 'now', message: PURE },
        { object: 'Math', property: 'random', message: PURE },
      ],
      'no-restricted-syntax': [
        'error',
        { selector: 'NewExpression[callee.name="Date"][arguments.length=0]', message: PURE },
        {
          selector:
            'FunctionDeclaration[id.name=/^(is|are|has|was|may|needs|can)[A-Z]/] TSTypeReference[typeName.name="StepOutput"]',
          message:
            'A predicate takes a Moment, and changes nothing. Return a FollowUp, or name the function by a verb.',
        },
      ],
    },
  },
);

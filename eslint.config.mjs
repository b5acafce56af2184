import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import typescript from 'typescript-eslint';

const PURE = 'This code decides; clocks, networks, files and logs belong to its callers.';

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
  {
    files: ['server/{access,argocd,config,convert,plan,rollout,steering,view}/**/*.ts'],
    rules: {
      '@typescript-eslint/no-restricted-imports': [
        'error',
        {
          patterns: [
            {
              group: ['node:*', '!node:crypto', '!node:util', 'express', 'pino', 'undici', '@kubernetes/*'],
              message: PURE,
            },
            {
              regex: '^\\.\\./(api|cli|cluster|controller|demo|runtime|store)/',
              allowTypeImports: true,
              message: PURE,
            },
          ],
        },
      ],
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
      ],
    },
  },
);

import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startControlPlane } from '../../support/control-plane';
import { findProgram } from '../../support/programs';

const environment = process.env;
let folder;

beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), 'argocd-waves-programs-'));
  process.env = { PATH: '' };
});
afterEach(() => {
  process.env = environment;
  rmSync(folder, { recursive: true });
});

test('the cluster tier fails without its programs, and says where to get each', async () => {
  await expect(startControlPlane()).rejects.toThrow(/need etcd.*conda-forge.*\n.*kube-apiserver.*kubernetes-server/);
});

test.each(['PATH', 'KUBEBUILDER_ASSETS'])('a program is found in %s', (variable) => {
  writeFileSync(join(folder, 'etcd'), '', { mode: 0o755 });
  process.env[variable] = folder;
  expect(findProgram('etcd')).toBe(join(folder, 'etcd'));
});

test('a variable that names no program is a failure, even with the program on PATH', () => {
  writeFileSync(join(folder, 'argocd'), '', { mode: 0o755 });
  Object.assign(process.env, { PATH: folder, ARGOCD_BIN: folder });
  expect(() => findProgram('argocd', { variable: 'ARGOCD_BIN' })).toThrow('ARGOCD_BIN');
});

import { trimApplication } from '../../../server/argocd/application/member';

const FAILED = 'one or more objects failed to apply: ConfigMap "settings" is invalid. Retrying attempt #2 at 9:00AM.';
const AGAIN = 'Retrying operation. Attempt #2';

function running(message: string, startedAt = '2026-01-01T09:00:00Z') {
  const operation = { sync: { revision: 'a1' } };
  const operationState = { phase: 'Running', message, startedAt, retryCount: 2, operation };
  return {
    apiVersion: '',
    kind: 'Application',
    metadata: { name: 'dev', uid: '1' },
    operation,
    status: { operationState },
  };
}

test.each([
  ['the same operation keeps the cause of its last failure', running(AGAIN), FAILED],
  ['another operation does not', running(AGAIN, '2026-01-01T09:05:00Z'), AGAIN],
  ['news replaces it', running('waiting for healthy state'), 'waiting for healthy state'],
])('during a retry, %s', (_, application, message) => {
  expect(trimApplication(application, trimApplication(running(FAILED))).operation.message).toBe(message);
});

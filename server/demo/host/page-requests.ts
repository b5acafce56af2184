/** The demo's page asks its own server. This runs in the browser. */

export const STOPPED = 'The demo does not answer. Is it still running?';

export async function ask<T>(method: 'GET' | 'POST', path: string): Promise<T> {
  const response = await fetch(path, { method });
  if (!response.ok) throw new Error(`${path} answered ${response.status}`);
  return (await response.json()) as T;
}

/** A branch or a range could move between two waves. */
export const FIXED_REVISION = /^([0-9a-f]{40}|(sha256:)?[0-9a-f]{64}|v?\d+\.\d+\.\d+([-+][0-9A-Za-z.+-]{1,100})?)$/;

/** A whole SHA-1 or SHA-256. */
export function isCommit(revision: string): boolean {
  return /^([0-9a-f]{40}|[0-9a-f]{64})$/.test(revision);
}

const VERSION = /^v?(\d+\.\d+\.\d+)(?:-([^+]+))?(?:\+.*)?$/;
const NUMERIC = /^\d+$/;

/** Whether a chart version comes after another, by the precedence of Semantic Versioning. False for anything else. */
export function isLaterVersion(version: string, than: string): boolean {
  const [, release, preRelease] = VERSION.exec(version) ?? [];
  const [, otherRelease, otherPreRelease] = VERSION.exec(than) ?? [];
  if (release === undefined || otherRelease === undefined) return false;
  const order = compareDotted(release, otherRelease);
  if (order !== 0) return order > 0;
  if (otherPreRelease === undefined) return false;
  return preRelease === undefined || compareDotted(preRelease, otherPreRelease) > 0;
}

function compareDotted(one: string, other: string): number {
  const [ours, theirs] = [one.split('.'), other.split('.')];
  const orders = ours.slice(0, theirs.length).map((part, index) => compareIdentifiers(part, theirs[index] ?? ''));
  return orders.find((order) => order !== 0) ?? ours.length - theirs.length;
}

function compareIdentifiers(one: string, other: string): number {
  const [isNumber, isOtherNumber] = [NUMERIC.test(one), NUMERIC.test(other)];
  if (isNumber && isOtherNumber) return Number(BigInt(one) - BigInt(other));
  if (isNumber || isOtherNumber) return isNumber ? -1 : 1;
  return Number(one > other) - Number(one < other);
}

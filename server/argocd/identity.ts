import { fingerprint } from './fingerprint';
import type { KubeObject } from './objects';

/** What every trimmed object keeps of its metadata. */
export interface Identity {
  namespace: string;
  name: string;
  uid: string;
  resourceVersion: string;
}

export function identityOf({ metadata }: KubeObject): Identity {
  return {
    namespace: metadata.namespace ?? '',
    name: metadata.name,
    uid: metadata.uid ?? '',
    resourceVersion: metadata.resourceVersion ?? '',
  };
}

/** Versions of one kind of resource are decimal numbers of any length, and grow with each write. */
export function isNewerVersion(version: string, than: string): boolean {
  return version.length === than.length ? version > than : version.length > than.length;
}

/** The name itself if it fits, or else its start and a digest that keeps it apart from others. */
export function shortName(name: string, length: number): string {
  if (name.length <= length) return name;
  const digest = fingerprint(name);
  return `${name.slice(0, length - digest.length - 1).replace(/[.-]+$/, '')}-${digest}`;
}

import { createHmac, randomUUID } from 'node:crypto';
import type { Child } from '../child';
import type { ControlPlane } from '../control-plane';

/** In force from the start. Every user with a built-in role may invoke the extension. */
export const FIRST_POLICY = { 'policy.csv': 'p, role:readonly, extensions, invoke, waves, allow' };

interface Setting {
  controlPlane: ControlPlane;
  /** The path of the ConfigMaps in Argo CD's namespace. */
  configMaps: string;
  server: Child;
  /** This argocd-server's `server.secretkey`, which the harness made. */
  signingKey: string;
  isAccepted(token: string): Promise<boolean>;
}

/** The users and the RBAC policy of a test's own Argo CD. */
export function accountsOf({ controlPlane, configMaps, server, signingKey, isAccepted }: Setting) {
  /** A token as this argocd-server signs them. It is valid if `sub` is an account, or a project's token with this `iat`. */
  function sign(claims: { sub: string; [claim: string]: unknown }): string {
    const encode = (part: object) => Buffer.from(JSON.stringify(part)).toString('base64url');
    const payload = { iss: 'argocd', iat: Math.floor(Date.now() / 1000), jti: randomUUID(), ...claims };
    const signed = `${encode({ alg: 'HS256', typ: 'JWT' })}.${encode(payload)}`;
    return `${signed}.${createHmac('sha256', signingKey).update(signed).digest('base64url')}`;
  }

  return {
    sign,

    /** Enables a local account, and returns a value for the cookie `argocd.token`. `claims` may give it `groups`. */
    async addUser(name: string, claims: object = {}): Promise<string> {
      await controlPlane.must('PATCH', `${configMaps}/argocd-cm`, { data: { [`accounts.${name}`]: 'login' } });
      const token = sign({ sub: `${name}:login`, ...claims });
      await server.until(`argocd-server to know ${name}`, () => isAccepted(token));
      return token;
    },

    /** Replaces the data of argocd-rbac-cm with a valid policy, and waits until argocd-server has loaded it. */
    async setPolicy(data: Record<string, string>): Promise<void> {
      const path = `${configMaps}/argocd-rbac-cm`;
      const { metadata } = await controlPlane.must('GET', path);
      // The start of a long log is dropped, so its last lines mark the place better than its length does.
      const mark = server.log().slice(-2000);
      const stored = await controlPlane.must('PUT', path, { metadata, data });
      if (stored.metadata.resourceVersion === metadata.resourceVersion) return;
      const isLoaded = () => server.log().split(mark).at(-1).includes("RBAC ConfigMap 'argocd-rbac-cm' updated");
      await server.until('argocd-server to load the policy', isLoaded);
    },
  };
}

import { useEffect, useRef, useState } from 'react';
import { createClient, type Client } from '../../server/client/client';
import type { Target } from '../../server/client/target';

/** One client for as long as the component is mounted, although the host makes new props at each of its renders. */
export function useClient(target: Target): Client {
  const latest = useRef(target);
  useEffect(() => {
    latest.current = target;
  });
  return useState(() => createClient(() => latest.current))[0];
}

import { useEffect, useRef, useState } from 'react';
import { followSet, type Feed } from '../api/feed';
import type { Target } from '../api/target';

/** Follows one set for as long as the component is mounted. */
export function useSetFeed(target: Target): Feed {
  const [feed, setFeed] = useState<Feed>({});
  // The host makes new props at each of its renders, which must not restart the polling.
  const latest = useRef(target);
  useEffect(() => {
    latest.current = target;
  });
  useEffect(() => followSet(() => latest.current, setFeed), []);
  return feed;
}

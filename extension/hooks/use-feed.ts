import { useCallback, useEffect, useRef, useState } from 'react';
import type { Read } from '../../server/client/client';
import { follow, type Feed, type Following, type Pace } from '../../server/client/feed';

const CLOSELY: Pace = { usual: 1000, inTrouble: 3000 };

/** Follows a value for as long as the component is mounted. What an earlier `read` gave is never returned. */
export function useFeed<Value>(read: Read<Value>, pace = CLOSELY): [feed: Feed<Value>, refresh: () => void] {
  const [last, setLast] = useState<{ of: Read<Value>; feed: Feed<Value> }>();
  const following = useRef<Following | null>(null);
  useEffect(() => {
    following.current = follow(read, pace, (feed) => setLast({ of: read, feed }));
    return following.current.stop;
  }, [read, pace]);
  return [last?.of === read ? last.feed : {}, useCallback(() => following.current?.refresh(), [])];
}

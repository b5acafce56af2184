import { useEffect, useRef, type RefObject } from 'react';

/** For a request that must outlast its component. React 16 warns of any state that is set afterwards. */
export function useMounted(): RefObject<boolean> {
  const isMounted = useRef(true);
  useEffect(() => {
    isMounted.current = true;
    return () => {
      isMounted.current = false;
    };
  }, []);
  return isMounted;
}

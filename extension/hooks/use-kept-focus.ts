import { useEffect, type RefObject } from 'react';

/**
 * A live view removes and reorders what has the focus, and the browser then drops it to the top of the host's page. This
 * gives it back to the same element, or else to the nearest part around it that is still there.
 */
export function useKeptFocus(frame: RefObject<HTMLElement | null>): void {
  useEffect(() => {
    const root = frame.current;
    if (!root) return undefined;
    let path: EventTarget[] = [];
    const remember = (event: FocusEvent): void => {
      path = event.composedPath();
    };
    // A removal is observed before this timer runs, so only a move by the user makes it forget.
    const forget = (): void => {
      const left = path;
      setTimeout(() => {
        if (path === left && !root.contains(document.activeElement)) path = [];
      });
    };
    const restore = (): void => {
      if (document.activeElement !== document.body) return;
      const survivor = path.find((node) => node instanceof HTMLElement && root.contains(node));
      if (!(survivor instanceof HTMLElement)) return;
      const isSame = survivor === path[0];
      const target = isSame ? survivor : (survivor.closest<HTMLElement>('section, li, [tabindex]') ?? root);
      if (!isSame && !target.hasAttribute('tabindex')) target.tabIndex = -1;
      target.focus({ preventScroll: true });
    };
    const observer = new MutationObserver(restore);
    observer.observe(root, { childList: true, subtree: true });
    root.addEventListener('focusin', remember);
    root.addEventListener('focusout', forget);
    return () => {
      observer.disconnect();
      root.removeEventListener('focusin', remember);
      root.removeEventListener('focusout', forget);
    };
  }, [frame]);
}

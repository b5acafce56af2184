/** What jsdom lacks. The browser tests cover the real ones. */

Object.assign(HTMLDialogElement.prototype, {
  showModal() {
    this.open = true;
  },
  close() {
    this.open = false;
  },
});

Object.defineProperty(HTMLElement.prototype, 'clientWidth', { value: 1060 });

globalThis.ResizeObserver = class {
  observe() {}
  disconnect() {}
};

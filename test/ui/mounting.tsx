import * as React from 'react';
import { act, fireEvent, render, screen } from '@testing-library/react';
import { WavesTab } from '../../extension/waves-tab';
import { applicationSet, fakeArgocdServer } from './argocd-server';
import './browser-parts';
import { NOW } from './views';

/** Each test of a file that imports this has a new one, and a clock that moves only by `pass`. */
export let server;

beforeEach(() => {
  jest.useFakeTimers({ now: NOW });
  server = fakeArgocdServer();
});

afterEach(() => {
  sessionStorage.clear();
  jest.useRealTimers();
  jest.restoreAllMocks();
});

export const pass = (milliseconds) => act(() => jest.advanceTimersByTimeAsync(milliseconds));
export const alert = () => screen.queryByRole('alert')?.textContent;

export async function open(set = applicationSet(server.generated), application = set) {
  const tab = render(<WavesTab resource={set} application={application} />);
  await pass(0);
  return tab;
}

export function show(view) {
  server.view = view;
  return open();
}

export async function click(name, { role = 'button', among = screen } = {}) {
  fireEvent.click(among.getByRole(role, { name }));
  await pass(0);
}

export const type = (label, value) => fireEvent.change(screen.getByLabelText(label), { target: { value } });

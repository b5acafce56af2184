import { excerpt } from '../../common/text';
import type { SetView } from '../../contract/set-view';
import type { Clock } from '../../runtime/clock';
import { shown, table, type Line, type Terminal } from '../terminal';
import { bar, headline, waveSummary } from './status-text';
import { coloured } from './words';

/** Some CI systems end a job that has long been silent. */
const HEARTBEAT = 60_000;
const LONGEST_NAME = 24;

/** Shows a wait. `view` is absent until there is one. */
export interface Progress {
  update(view: SetView | undefined, message: string): void;
  /** Leaves the last state on the screen. */
  finish(view: SetView | undefined): void;
}

type NextStep = (view: SetView) => string | undefined;

export function progressOn(terminal: Terminal, clock: Clock, nextStep: NextStep): Progress {
  return terminal.isLive ? liveProgress(terminal, nextStep) : plainProgress(terminal, clock, nextStep);
}

function liveProgress(terminal: Terminal, nextStep: NextStep): Progress {
  const waves = (view: SetView): Line[] => {
    const names = table(
      view.waves.map(({ name }) => [excerpt(name, LONGEST_NAME), '']),
      '  ',
    );
    return view.waves.map((wave, index) => [
      ...(names[index] ?? []),
      ...bar(wave),
      '  ',
      coloured(wave.state),
      `, ${waveSummary(wave)}`,
    ]);
  };
  return {
    update(view, message) {
      const notes = [message, view && nextStep(view)].flatMap((text) => wrapped(text ?? '', terminal.columns - 3));
      if (!view) {
        terminal.draw(notes);
        return;
      }
      // If the screen is too low for all of them, the present wave stays on it.
      const room = Math.max(1, terminal.rows - 1 - notes.length);
      const present = view.waves.findIndex(({ state }) => state !== 'passed' && state !== 'idle');
      const first = Math.max(0, Math.min(present - Math.floor(room / 2), view.waves.length - room));
      terminal.draw([headline(view), ...waves(view).slice(first, first + room), ...notes]);
    },
    finish: (view) => terminal.print(view ? [headline(view), ...waves(view)] : []),
  };
}

function wrapped(text: string, width: number): Line[] {
  const most = Math.max(10, width);
  const rows = shown(text).match(new RegExp(`\\S.{0,${most - 1}}(?=\\s|$)|\\S{${most}}`, 'gu')) ?? [];
  return rows.map((row) => ['  ', row]);
}

/** A line for each thing that has changed. The time comes first, so no text can pose as a command to the CI system. */
function plainProgress(terminal: Terminal, clock: Clock, nextStep: NextStep): Progress {
  const said = new Map<string, string>();
  let spokeAt = clock.now();

  function update(view: SetView | undefined, message?: string): void {
    const step = view && message !== undefined ? nextStep(view) : undefined;
    if (clock.now() - spokeAt >= HEARTBEAT) said.delete('message');
    const topics: [string, Line | undefined][] = [
      ['set', view && headline(view)],
      ...(view?.waves ?? []).map((wave): [string, Line | undefined] => [
        `${wave.rollout ?? view?.rollout?.name ?? ''} ${wave.weight}`,
        wave.state === 'pending' || wave.state === 'idle'
          ? undefined
          : [`  ${wave.name}: `, coloured(wave.state), `, ${waveSummary(wave)}`],
      ]),
      ['message', message === undefined ? undefined : [`  ${message}`]],
      ['step', step === undefined ? undefined : [`  ${step}`]],
    ];
    const time = new Date(clock.now()).toISOString().slice(11, 19);
    for (const [topic, line] of topics) {
      const text = JSON.stringify(line ?? []);
      if (line && said.get(topic) !== text) {
        terminal.print([[{ text: time, colour: 'dim' }, ' ', ...line]]);
        spokeAt = clock.now();
      }
      said.set(topic, text);
    }
  }
  return { update, finish: (view) => update(view) };
}

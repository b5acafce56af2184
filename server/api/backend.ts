import type { CommandResult } from '../contract/commands';
import type { SetView } from '../contract/set-view';
import { startController, type Controller, type ControllerOptions } from '../controller/controller';
import type { CommandRequest } from '../controller/scope/command';
import { CommandRefused } from '../engine/commands/refusal';
import type { Ref } from '../kube/cluster';
import { viewOf } from './view/set-view';

/** The controller, in the terms of the API's views. */
export interface Backend extends Omit<Controller, 'command'> {
  /** Whole, as for a caller who may see and do everything. Undefined if there is no such set. */
  view(set: Ref): SetView | undefined;
  /** Rejects with `CommandRefused`, or with what `authorize` threw, if nothing was changed. */
  command(set: Ref, request: CommandRequest<SetView>): Promise<CommandResult>;
}

export function startBackend(options: ControllerOptions): Backend {
  const controller = startController(options);
  return {
    ...controller,
    view(set) {
      const inspection = controller.inspect(set);
      return inspection && viewOf(inspection, set.name);
    },
    command: (set, { authorize, ...request }) =>
      controller.command(set, {
        ...request,
        authorize(inspection) {
          const view = viewOf(inspection, set.name);
          if (!view) throw new CommandRefused('not-applicable', 'The ApplicationSet was deleted.');
          return authorize(view);
        },
      }),
  };
}

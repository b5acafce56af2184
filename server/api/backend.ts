import type { CommandResult } from '../contract/commands';
import type { SetView } from '../contract/set-view';
import { startController, type Controller, type ControllerOptions, type SetRef } from '../controller/controller';
import type { CommandRequest } from '../controller/scope/command';
import { CommandRefused } from '../engine/commands/refusal';
import type { Ref } from '../kube/cluster';
import { addressed } from './addressing';
import { viewOf } from './view/set-view';

export interface ViewedRequest extends Omit<CommandRequest, 'authorize'> {
  /** Is given the view of what the command is for, as it is just before the decision. */
  authorize: (view: SetView) => ReturnType<CommandRequest['authorize']>;
}

/** The controller, in the terms of the API's views. */
export interface Backend extends Omit<Controller, 'command'> {
  /** Whole, as for a caller who may see and do everything. Undefined if there is no such set or lane. */
  view(set: SetRef): SetView | undefined;
  /** Rejects with `CommandRefused`, or with what `authorize` threw, if nothing was changed. */
  command(set: Ref, request: ViewedRequest): Promise<CommandResult>;
}

export function startBackend(options: ControllerOptions): Backend {
  const controller = startController(options);
  const view = (set: SetRef): SetView | undefined => {
    const inspection = controller.inspect(set);
    return inspection && viewOf(inspection, set.name);
  };
  return {
    ...controller,
    view,
    async command(set, { authorize, by, command: given }) {
      const command = addressed(given, controller.inspect({ ...set, lane: undefined }));
      return controller.command(set, {
        command,
        by,
        authorize() {
          const shown = view({ ...set, lane: command.lane });
          if (!shown) throw new CommandRefused('not-applicable', 'The ApplicationSet, or its lane, is gone.');
          return authorize(shown);
        },
      });
    },
  };
}

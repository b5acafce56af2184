import type { Request, Response } from 'express';
import { DIFFERENCE, IM_USED } from '../../contract/delta-encoding';
import type { DifferenceAnswer } from '../../contract/difference';
import type { SetView } from '../../contract/set-view';
import type { Rights } from '../access/rights';
import { changeBetween, withSharedParts } from './difference';
import { KeptViews } from './kept-views';
import { sendJson } from './send';
import { confirm, sendUnlessKnown, tagOf, tagsKnownTo, type Tags } from './tags';

/** Sends as little of a view as the caller needs: nothing, a difference if they ask for that, or all of it. */
export class ViewSender {
  private readonly kept = new KeptViews();

  /** True if the caller has one of the present tags, and has been told so. */
  confirmIfKnown(request: Request, response: Response, rights: Rights, present: Tags): boolean {
    const etag = tagsKnownTo(request).find(present.has);
    if (etag === undefined) return false;
    this.kept.find(rights, etag);
    confirm(response, etag);
    return true;
  }

  /** `view` is redacted for `rights`. Returns the tag under which the caller has it now. */
  send(request: Request, response: Response, rights: Rights, view: SetView): string {
    if (!takesDifference(request)) return sendUnlessKnown(request, response, view);
    const [known = ''] = tagsKnownTo(request);
    const before = this.kept.find(rights, known);
    const difference = before && changeBetween(before, view);
    if (before && !difference) {
      confirm(response, known);
      return known;
    }
    const etag = difference
      ? sendDifference(request, response, known, { phase: view.phase, difference })
      : sendUnlessKnown(request, response, view);
    this.kept.drop(rights, known);
    this.kept.keep(rights, etag, difference ? withSharedParts(before, view, difference) : view);
    return etag;
  }
}

function takesDifference(request: Request): boolean {
  return (request.get('A-IM') ?? '').split(',').some((name) => name.trim() === DIFFERENCE);
}

/** The old tag and the difference determine the new view, so its tag needs no JSON of the whole. */
function sendDifference(request: Request, response: Response, known: string, answer: DifferenceAnswer): string {
  const json = JSON.stringify(answer);
  const etag = tagOf(known + json);
  sendJson(request, response.status(IM_USED).set({ ETag: etag, IM: DIFFERENCE }), json);
  return etag;
}

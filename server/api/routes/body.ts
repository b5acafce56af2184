import express, { type Request, type RequestHandler, type Response } from 'express';
import type * as z from 'zod';
import { excerpt } from '../../common/text';
import { Refusal } from './refusal';

export const MOST_COMMAND_BYTES = 16 * 1024;
/** Room for both annotations at their limit, with JSON's escapes, and for a diagnostic on one that is over it. */
export const MOST_DRAFT_BYTES = 512 * 1024;

const MOST_FAULTS = 3;

/** A form on another site cannot send JSON's content type, so to require it also guards against forged requests. */
export async function readBody<T>(
  request: Request,
  response: Response,
  schema: z.ZodType<T>,
  limit: number,
): Promise<T> {
  if (!/^application\/json\s*(;|$)/i.test(request.get('Content-Type') ?? '')) {
    throw new Refusal('json-required', 'The Content-Type must be application/json.');
  }
  const parse: RequestHandler = express.json({ limit, inflate: false, strict: false });
  const failure = await new Promise<unknown>((resolve) => void parse(request, response, resolve));
  if (failure) throw refusalFor(failure, limit);

  const { data, error } = schema.safeParse(request.body);
  if (!error) return data;
  const faults = error.issues
    .slice(0, MOST_FAULTS)
    .map(({ path, message }) => excerpt(path.length > 0 ? `${path.join('.')}: ${message}` : message, 200));
  throw new Refusal('bad-request', `The body is not valid: ${faults.join('; ')}.`);
}

function refusalFor(failure: unknown, limit: number): Refusal {
  switch ((failure as { status?: number }).status) {
    case 413:
      return new Refusal('body-too-large', `The body is larger than ${limit / 1024} KiB.`);
    case 415:
      return new Refusal('json-required', 'The body must be JSON in UTF-8, and not compressed.');
    default:
      return new Refusal('bad-request', 'The body is not valid JSON.');
  }
}

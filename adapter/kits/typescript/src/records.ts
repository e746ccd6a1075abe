// Turns errors into the protocol's JSON, and a plan's errors into real ones.
import type {Engine} from './case.ts';
import type {ErrorRecord, Raised} from './protocol.ts';

/** The error with its stack, and its causes nested under `cause`. */
export function errorRecord(error: any, engine: Engine, seen = new Set()): ErrorRecord {
  seen.add(error);
  const {message = String(error), stack, category, mock, cause} = error ?? {};
  return {
    type: error?.constructor?.name ?? typeof error,
    message,
    stack,
    category,
    mock,
    ...engine.errorFields?.(error),
    cause: cause == null || seen.has(cause) ? undefined : errorRecord(cause, engine, seen),
  };
}

/** The error that a plan describes. */
export function makeError({message, type = 'Error', cause, ...fields}: Raised): Error {
  const kind = Object.defineProperty(class extends Error {}, 'name', {value: type});
  const error = new kind(message, cause && {cause: makeError(cause)});
  return Object.assign(error, {name: type}, fields);
}

import type { Failure } from "./protocol";

/** This is the reply to a request that a back end has not been able to get an answer to. */
export function failure(message: string, hint: string, isTooLarge = false): Failure {
  return { error: { message, hint, isTooLarge, place: null, digits: null, estimate: null }, warnings: [] };
}

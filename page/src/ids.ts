/** This is in place of `crypto.randomUUID`, which a site without HTTPS lacks. */
export function newId(): string {
  return Array.from(crypto.getRandomValues(new Uint32Array(4)), (word) => word.toString(36)).join("-");
}

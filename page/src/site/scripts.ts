declare const trustedTypes: { createPolicy<T>(name: string, rules: T): T } | undefined;

const rules = { createScriptURL: (address: string) => address };
const policy = typeof trustedTypes === "undefined" ? rules : trustedTypes.createPolicy("oddly", rules);

/** The page's security policy lets a worker start only from an address that has been through this. */
export function script(address: URL): string {
  return policy.createScriptURL(address.href);
}

/** Sites that share a host each have a cache of their own. The `base` is the address of any file in the site's folder. */
export function siteCache(base: string): Promise<Cache> {
  return caches.open(`oddly ${new URL(".", base).pathname}`);
}

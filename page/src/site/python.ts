// A `Python` is one Web Worker with Oddly in it.

import { download } from "./downloads";
import { release } from "./release";
import { script } from "./scripts";
import type { Order, Word } from "./worker";

/** The worker has crashed or been ended. */
export class Ended extends Error {}

export class Python {
  readonly libraries = new Set<string>();
  isEnded = false;

  private readonly worker = new Worker(script(new URL("worker.js", import.meta.url)), { type: "module" });
  private hear = (_word: Word) => {};
  private loading: Promise<unknown> = this.start();

  constructor() {
    this.worker.onmessage = ({ data }: MessageEvent<Word>) =>
      "fault" in data ? this.end(data.fault) : this.hear(data);
    this.worker.onerror = (event) => this.end(event.message ?? "its script could not be loaded");
    this.loading.catch(() => this.end());
  }

  /** This resolves once Python has started and has loaded these libraries, in order. */
  ready(names: Iterable<string>): Promise<unknown> {
    for (const name of names) {
      const library = release.libraries[name];
      if (!library || this.libraries.has(name)) continue;
      this.libraries.add(name);
      this.loading = this.loading.then(async () => this.obey({ load: name, pack: await download(library) }));
    }
    return this.loading;
  }

  /** The result is the name of a library that the request needs, or null once all its lines have come. */
  async take(request: string, seconds: number, onLine: (line: string) => void): Promise<string | null> {
    const lacking = Object.entries(release.libraries).filter(([name]) => !this.libraries.has(name));
    const module = await this.obey({ request, absent: lacking.flatMap(([, x]) => x.modules), seconds }, onLine);
    return lacking.find(([, x]) => module && x.modules.includes(module))?.[0] ?? null;
  }

  end(fault = ""): void {
    this.worker.terminate();
    this.isEnded = true;
    this.hear({ fault });
  }

  private async start(): Promise<void> {
    const { core } = release;
    const [runtime, python, oddly] = await Promise.all([
      download(core.runtime),
      download(core.python),
      download(core.oddly),
    ]);
    await this.obey({ start: { runtime, python, oddly } });
    // The service worker needs those packs too. By now it finds them in the cache.
    if (isSecureContext)
      navigator.serviceWorker?.register(script(new URL("offline.js", location.href))).catch(() => null);
  }

  private obey(order: Order, onLine?: (line: string) => void): Promise<string | null> {
    if (this.isEnded) return Promise.reject(new Ended("its script could not be loaded"));
    return new Promise((resolve, reject) => {
      this.hear = (word) => {
        if ("line" in word) onLine?.(word.line);
        else if ("done" in word) resolve(word.done);
        else reject(new Ended(word.fault));
      };
      this.worker.postMessage(order);
    });
  }
}

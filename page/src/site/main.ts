// The static site starts here.

import { start } from "../start";
import { backend, started } from "./backend";
import { script } from "./scripts";

// The service worker needs the packs that Python starts from. By waiting, it finds them in the cache.
started.then(() => navigator.serviceWorker.register(script(new URL("offline.js", location.href)))).catch(() => null);
await start(backend);

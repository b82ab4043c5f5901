// The page of `oddly serve` starts here.

import { backend } from "./server";
import { start } from "./start";

await start(backend);

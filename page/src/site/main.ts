// The static site starts here.

import { start } from "../start";
import { backend } from "./backend";

await start(backend);

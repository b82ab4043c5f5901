// This bundles the page that `oddly serve` gives, into the Python package or else the folder that is named.

import { rmSync } from "node:fs";
import { bundle } from "./bundle.js";

const OWN = "../dsl/oddly/web/static";
const outdir = process.argv[2] ?? OWN;

if (outdir === OWN) rmSync(OWN, { recursive: true, force: true });
await bundle("src/served.ts", outdir);

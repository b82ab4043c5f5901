// Bundles the page into the Python package, with the licence of each library in it. The same input gives the same bytes.

import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const OWN = "../dsl/oddly/web/static";
const outdir = process.argv[2] ?? OWN;

if (outdir === OWN) rmSync(OWN, { recursive: true, force: true });
const { metafile } = await build({
  entryPoints: { page: "src/main.tsx", style: "src/styles/all.css", index: "src/index.html", icon: "src/icon.svg" },
  outdir,
  bundle: true,
  minify: true,
  format: "esm",
  target: ["chrome123", "firefox121", "safari17.5"],
  loader: { ".html": "copy", ".svg": "copy", ".woff2": "file" },
  assetNames: "fonts/[name]",
  external: ["*.woff", "*.ttf"], // KaTeX names these after WOFF2, which every such browser takes
  legalComments: "none",
  metafile: true,
});

const inputs = Object.values(metafile.outputs).flatMap((output) => Object.keys(output.inputs));
const folders = new Set(inputs.flatMap((path) => path.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []));
const licences = [...folders].sort().map((folder) => {
  const { name, version } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
  const file = readdirSync(folder).find((file) => /^licen[cs]e/i.test(file));
  if (!file) throw new Error(`${name} has no licence file`);
  return `${name} ${version}\n\n${readFileSync(`${folder}/${file}`, "utf8").replaceAll("\r", "").trim()}\n`;
});
writeFileSync(`${outdir}/licences.txt`, licences.join(`\n${"-".repeat(80)}\n`));

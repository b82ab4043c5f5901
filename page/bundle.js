// The page is bundled here, with the licence of each library in it. The same input gives the same bytes.

import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

/** The `main` module chooses the back end. A site also has `define` and further `licences`. */
export async function bundle(main, outdir, { define = {}, licences = [] } = {}) {
  const { metafile } = await build({
    ...SETTINGS,
    entryPoints: { page: main, style: "src/styles/all.css", index: "src/index.html", icon: "src/icon.svg" },
    outdir,
    define,
    loader: { ".html": "copy", ".svg": "copy", ".woff2": "file" },
    assetNames: "fonts/[name]",
    external: ["*.woff", "*.ttf"], // KaTeX names these after WOFF2, which every such browser takes
    metafile: true,
  });
  const inputs = Object.values(metafile.outputs).flatMap((output) => Object.keys(output.inputs));
  const folders = new Set(inputs.flatMap((path) => path.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []));
  const all = [...[...folders].sort().map(licenceIn), ...licences];
  writeFileSync(`${outdir}/licences.txt`, all.join(`\n${"-".repeat(80)}\n`));
}

export const SETTINGS = {
  bundle: true,
  minify: true,
  format: "esm",
  target: ["chrome123", "firefox121", "safari17.5"],
  legalComments: "none",
};

function licenceIn(folder) {
  const { name, version } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
  const file = readdirSync(folder).find((file) => /^licen[cs]e/i.test(file));
  if (!file) throw new Error(`${name} has no licence file`);
  return `${name} ${version}\n\n${readFileSync(`${folder}/${file}`, "utf8").replaceAll("\r", "").trim()}\n`;
}

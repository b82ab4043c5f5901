// This builds the page as a static site, with Python and Oddly in it: npm run site -- FOLDER
//
// Only `index.html` and `offline.js` keep their names from one release to the next. The others are named after their
// contents, so no cache can give a file of one release to the page of another.

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { loadPyodide, version } from "pyodide";
import { bundle, SETTINGS } from "../bundle.js";

const PYTHON = process.env.PYTHON ?? (process.platform === "win32" ? "py" : "python3");
// Each library is listed under the name that imports it, and `sys` is the rest of Python's own. A library comes after
// those that it `needs`, since it could not be imported a second time if the first had to stop for a download.
const LIBRARIES = {
  flint: { title: "FLINT", wheels: ["python_flint"], needs: ["sys"] },
  numpy: { title: "NumPy", wheels: ["numpy"], needs: ["sys"] },
  sympy: { title: "SymPy", wheels: ["sympy", "mpmath"], needs: ["flint"] },
};
// The editor makes its own styles, and a static page has no nonce to allow them by.
const POLICY =
  "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; font-src 'self'; img-src 'self' blob:; " +
  "connect-src 'self'; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'; trusted-types oddly";
const RUNTIME =
  `Pyodide ${version}\n\nIt is unchanged, under the Mozilla Public License 2.0, and has CPython in it, under the PSF\n` +
  "License. Their source and licences are at https://github.com/pyodide/pyodide and https://www.python.org.\n";

function refuse(message) {
  console.error(message);
  process.exit(1);
}

function pip(...words) {
  try {
    execFileSync(PYTHON, ["-m", "pip", ...words, "-qq", "--no-deps", "--disable-pip-version-check"], {
      stdio: "inherit",
    });
  } catch {
    refuse(
      `\`${PYTHON} -m pip ${words[0]}\` failed. The site needs Python 3.11 or later with pip: name one in PYTHON.`,
    );
  }
}

const digest = (data, form) => createHash("sha256").update(data).digest(form);
const stamp = (data) => digest(data, "hex").slice(0, 12);
const filesIn = (folder) =>
  fs
    .readdirSync(folder, { recursive: true })
    .filter((name) => fs.statSync(join(folder, name)).isFile())
    .map((name) => name.replaceAll("\\", "/"))
    .sort();

if (process.argv.length !== 3) refuse("Name one folder: npm --prefix page run site -- FOLDER");
const target = resolve(process.env.INIT_CWD ?? ".", process.argv[2]); // npm has moved to `page/`
if (fs.existsSync(target) && !fs.statSync(target).isDirectory()) refuse(`${target} is not a folder.`);
if (fs.existsSync(`${target}/index.html`) && !fs.readFileSync(`${target}/index.html`, "utf8").includes("types oddly")) {
  refuse(`${target} has another site's index.html, which this would replace. Name another folder.`);
}

const scratch = fs.mkdtempSync(join(tmpdir(), "oddly-site-"));
process.on("exit", () => fs.rmSync(scratch, { recursive: true }));
const [wheels, site] = [`${scratch}/wheels`, `${scratch}/site`];
fs.mkdirSync(`${site}/packs`, { recursive: true });

const lock = JSON.parse(fs.readFileSync("node_modules/pyodide/pyodide-lock.json", "utf8"));
const platform = ["--python-version", lock.info.python, "--platform", `pyemscripten_${lock.info.abi_version}_wasm32`];
pip("download", "-r", "site/wheels.txt", ...platform, "--only-binary", ":all:", "-d", wheels);
pip("wheel", "..", "-w", wheels);
const wheelOf = (name) => fs.readdirSync(wheels).find((file) => file.startsWith(`${name}-`));
const paths = (...names) => names.map((name) => `/wheels/${wheelOf(name)}`);

const python = await loadPyodide({ env: { PYTHONHASHSEED: "0", PYTHONNODEBUGRANGES: "1", PYTHONWARNINGS: "ignore" } });
python.mountNodeFS("/wheels", wheels);
python.runPython(fs.readFileSync("site/packs.py", "utf8"));
const call = (name, ...values) => python.globals.get(name)(...values);

function packed(name, data) {
  // An ending such as `.gz` would make some hosts unpack it on the way.
  const file = `packs/${name}-${stamp(data)}.bin`;
  fs.writeFileSync(`${site}/${file}`, data);
  return { file, size: data.length };
}

const [own, prepared] = call("oddly", ...paths("oddly", "lark", "latex2mathml")).toJs();
const [usual, rest, modules] = call("standard_library").toJs();
const core = {
  runtime: packed("runtime", gzipSync(fs.readFileSync("node_modules/pyodide/pyodide.asm.wasm"), { level: 9 })),
  python: packed("python", usual),
  oddly: packed("oddly", own),
};
const libraries = { sys: { ...packed("sys", rest), title: "more of Python", needs: [], modules: JSON.parse(modules) } };
for (const [name, { title, wheels, needs }] of Object.entries(LIBRARIES)) {
  libraries[name] = { ...packed(name, call("library", ...paths(...wheels)).toJs()), title, needs, modules: [name] };
}
const wheel = `wheel-${stamp(fs.readFileSync(`${wheels}/${wheelOf("oddly")}`))}/${wheelOf("oddly")}`;
fs.cpSync(`${wheels}/${wheelOf("oddly")}`, `${site}/${wheel}`);

const licences = [RUNTIME, ...JSON.parse(call("licences", ...fs.readdirSync(wheels).map((x) => `/wheels/${x}`)))];
const define = { RELEASE: JSON.stringify({ core, libraries, wheel, prepared }) };
await bundle("src/site/main.ts", `${scratch}/static`, { define, licences });
await build({
  ...SETTINGS,
  entryPoints: ["src/site/worker.ts"],
  outdir: `${scratch}/static`,
  define: { LOCK: JSON.stringify({ info: lock.info, packages: {} }) },
  external: ["node:*", "ws"],
  logOverride: { "direct-eval": "silent" },
});
const template = fs.readFileSync(`${scratch}/static/index.html`, "utf8");
fs.rmSync(`${scratch}/static/index.html`);
const contents = filesIn(`${scratch}/static`).map((name) => fs.readFileSync(`${scratch}/static/${name}`));
const folder = `static-${stamp(Buffer.concat(contents))}`;
fs.renameSync(`${scratch}/static`, `${site}/${folder}`);

const page = template
  .replaceAll('"static/', `"${folder}/`)
  .replace(' nonce="{nonce}"', "")
  .replace("<title>", `<meta http-equiv="Content-Security-Policy" content="${POLICY}">\n    <title>`);
const needed = [...filesIn(site).filter((x) => x.startsWith(folder)), ...Object.values(core).map((x) => x.file)];
const hashes = Object.fromEntries(
  needed.map((x) => [x, `sha256-${digest(fs.readFileSync(`${site}/${x}`), "base64")}`]),
);
await build({
  ...SETTINGS,
  format: "iife",
  entryPoints: ["src/site/offline.ts"],
  outdir: site,
  define: { KEPT: JSON.stringify({ page, hashes, others: Object.values(libraries).map((x) => x.file) }) },
});

// The page goes last, so that a folder which is being served never names a file that it lacks.
fs.cpSync(site, target, { recursive: true });
fs.writeFileSync(`${target}/index.html`, page);
console.log(`The site is in ${target}.`);

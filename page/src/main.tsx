import { effect } from "@preact/signals";
import { render } from "preact";
import { Editor } from "./editor/editor";
import { isConnected } from "./notices";
import type { Guide } from "./protocol";
import { Runner } from "./runner";
import { backend } from "./server";
import { App } from "./shell/App";
import { Banners } from "./shell/Banners";
import { titleOf, workOn } from "./work";
import { openings, restore, work } from "./workspace";

const RETRY = 1000;
const root = document.getElementById("app") as HTMLElement;

async function guideOnceThere(): Promise<Guide> {
  for (;;) {
    const reply = await backend.ask("guide", {}).catch(() => null);
    if (reply && !reply.error) return reply;
    await new Promise((resolve) => setTimeout(resolve, RETRY));
  }
}

const runner = new Runner(backend);
backend.watch((isThere) => {
  isConnected.value = isThere;
  if (isThere && openings.value) runner.catchUp();
});

render(
  <>
    <Banners />
    <p class="starting">Starting Oddly…</p>
  </>,
  root,
);
const guide = await guideOnceThere();
const first = workOn(guide.examples[0]?.program ?? "");
const editor = new Editor(guide, runner);
await restore(first);
addEventListener("popstate", () => restore(first));
effect(() => {
  document.title = `${titleOf(work.value.program)} · Oddly`;
});
render(<App backend={backend} guide={guide} runner={runner} editor={editor} />, root);

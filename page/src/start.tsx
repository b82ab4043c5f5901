import { effect } from "@preact/signals";
import { render } from "preact";
import { Editor } from "./editor/editor";
import { absence } from "./notices";
import type { Backend, Guide } from "./protocol";
import { Runner } from "./runner";
import { App } from "./shell/App";
import { Banners } from "./shell/Banners";
import { titleOf, workOn } from "./work";
import { openings, restore, work } from "./workspace";

const RETRY = 1000;

async function guideOnceThere(backend: Backend): Promise<Guide> {
  for (;;) {
    const reply = await backend.ask("guide", {}).catch(() => null);
    if (reply && !reply.error) return reply;
    await new Promise((resolve) => setTimeout(resolve, RETRY));
  }
}

/** The page is the same on either back end. */
export async function start(backend: Backend): Promise<void> {
  const root = document.getElementById("app") as HTMLElement;
  const runner = new Runner(backend);
  backend.watch((reason) => {
    absence.value = reason;
    if (!reason && openings.value) runner.catchUp();
  });
  render(
    <>
      <Banners />
      <p class="starting">Starting Oddly…</p>
    </>,
    root,
  );
  const guide = await guideOnceThere(backend);
  const first = workOn(guide.examples[0]?.program ?? "");
  const editor = new Editor(guide, runner);
  await restore(first);
  addEventListener("popstate", () => restore(first));
  effect(() => {
    document.title = `${titleOf(work.value.program)} · Oddly`;
  });
  render(<App backend={backend} guide={guide} runner={runner} editor={editor} />, root);
}

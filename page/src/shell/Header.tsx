import { useRef, useState } from "preact/hooks";
import type { Editor } from "../editor/editor";
import { openFiles, saveProgram } from "../files";
import { notice } from "../notices";
import type { Backend, Guide } from "../protocol";
import { begin, link, work } from "../workspace";
import { Drafts } from "./Drafts";
import { Drawer } from "./Drawer";
import { Examples } from "./Examples";
import { Reference } from "./Reference";
import { ThemeButton } from "./ThemeButton";

export function Header({ backend, guide, editor }: { backend: Backend; guide: Guide; editor: Editor }) {
  const chooser = useRef<HTMLInputElement>(null);
  async function opened(input: HTMLInputElement) {
    await openFiles(backend, editor, input.files ?? []);
    input.value = ""; // so that the same file can be opened again
  }
  return (
    <header class="top">
      <h1>
        <img src={new URL("icon.svg", import.meta.url).href} alt="" /> Oddly
      </h1>
      <p class="purpose">Exact odds for dice, cards and games</p>
      <nav aria-label="Library">
        <Drawer name="Examples">
          <Examples examples={guide.examples} />
        </Drawer>
        <Drawer name="Reference">
          <Reference guide={guide} />
        </Drawer>
        <Drawer name="Drafts">
          <Drafts />
        </Drawer>
      </nav>
      <div class="actions">
        <button type="button" onClick={() => begin("", work.value.anydice)}>
          New
        </button>
        <button type="button" onClick={() => chooser.current?.click()}>
          Open
        </button>
        <input
          type="file"
          accept=".odds,.anydice,.py,.txt,.csv"
          multiple
          hidden
          ref={chooser}
          onChange={(event) => opened(event.currentTarget)}
        />
        <button type="button" onClick={saveProgram}>
          Save
        </button>
        <PresentButton />
        <LinkButton />
        <ThemeButton />
      </div>
    </header>
  );
}

/** The view for a projector has large results, and of the editor only its sliders. */
function PresentButton() {
  const [isOn, setOn] = useState(false);
  return (
    <button type="button" class="present" aria-pressed={isOn} onClick={() => setOn(!isOn)}>
      Present
    </button>
  );
}

function LinkButton() {
  const [isCopied, setCopied] = useState(false);
  async function copy() {
    try {
      // Safari copies only what is begun during the click, which takes an item. Firefox has none before 127.
      const text = link().then((address) => new Blob([address], { type: "text/plain" }));
      if (typeof ClipboardItem === "undefined") await navigator.clipboard.writeText(await link());
      else await navigator.clipboard.write([new ClipboardItem({ "text/plain": text })]);
      setCopied(true);
      setTimeout(setCopied, 2000, false);
    } catch {
      notice.value = "The browser would not copy the link. Copy the page's address, which is the same.";
    }
  }
  return (
    <button type="button" class="link" onClick={copy} aria-live="polite">
      {isCopied ? "Copied" : "Copy link"}
    </button>
  );
}

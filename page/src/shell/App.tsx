import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { Prose } from "../Doc";
import type { Editor } from "../editor/editor";
import { openFiles, saveProgram } from "../files";
import type { Backend, Guide } from "../protocol";
import { Results } from "../results/Results";
import type { Runner } from "../runner";
import { openings } from "../workspace";
import { Banners } from "./Banners";
import { Header } from "./Header";
import { RunBar } from "./RunBar";
import { Sliders } from "./Sliders";
import { Tables } from "./Tables";

interface Props {
  backend: Backend;
  guide: Guide;
  runner: Runner;
  editor: Editor;
}

export function App({ backend, guide, runner, editor }: Props) {
  const frame = useRef<HTMLDivElement>(null);
  const opening = openings.value;
  useLayoutEffect(() => frame.current?.append(editor.view.dom), [editor]);
  useEffect(() => {
    // On a phone, that would cover the results with a keyboard.
    if (opening && !matchMedia("(pointer: coarse)").matches) editor.view.focus();
  }, [editor, opening]);
  useLayoutEffect(() => addEventListener("keydown", (event) => shortcut(event, runner)), [runner]);
  useLayoutEffect(() => takeDrops((files) => openFiles(backend, editor, files)), [backend, editor]);
  return (
    <>
      <Header backend={backend} guide={guide} editor={editor} />
      <Banners />
      <main>
        <section class="desk" aria-label="Editor">
          <div class="editor" ref={frame} />
          <Call editor={editor} />
          <Tables />
          <Sliders key={opening} editor={editor} />
          <RunBar runner={runner} />
        </section>
        <Results key={opening} backend={backend} runner={runner} editor={editor} />
      </main>
    </>
  );
}

function Call({ editor }: { editor: Editor }) {
  const name = editor.call.value;
  return (
    <p class="call">
      {name && (
        <>
          <code>{name.signature}</code> <Prose text={name.doc.split("\n\n")[0] ?? ""} />
        </>
      )}
    </p>
  );
}

/** Files can be dropped anywhere. They are taken before the editor sees them, or it would paste their text. */
function takeDrops(take: (files: FileList) => void): void {
  function handle(event: DragEvent) {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.type === "drop") take(event.dataTransfer.files);
  }
  addEventListener("dragover", handle, true);
  addEventListener("drop", handle, true);
}

function shortcut(event: KeyboardEvent, runner: Runner): void {
  const isCommand = (event.ctrlKey || event.metaKey) && !event.altKey && !event.shiftKey;
  // A keyboard with no Latin letters has its shortcuts where an English one does.
  const isS = /^[ -~]$/.test(event.key) ? event.key.toLowerCase() === "s" : event.code === "KeyS";
  if (isCommand && event.key === "Enter") runner.run();
  else if (isCommand && isS) saveProgram();
  else if (event.key === "Escape" && !event.defaultPrevented && !document.querySelector("dialog[open]")) runner.stop();
  else return;
  event.preventDefault();
}

import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { Prose } from "../Doc";
import type { Editor } from "../editor/editor";
import { saveProgram } from "../files";
import type { Backend, Guide } from "../protocol";
import { Results } from "../results/Results";
import type { Runner } from "../runner";
import { openings } from "../workspace";
import { Banners } from "./Banners";
import { Header } from "./Header";
import { RunBar } from "./RunBar";
import { Sliders } from "./Sliders";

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
    if (opening && matchMedia("(pointer: fine)").matches) editor.view.focus();
  }, [editor, opening]);
  useLayoutEffect(() => addEventListener("keydown", (event) => shortcut(event, runner)), [runner]);
  return (
    <>
      <Header backend={backend} guide={guide} />
      <Banners />
      <main>
        <section class="desk" aria-label="Editor">
          <div class="editor" ref={frame} />
          <Call editor={editor} />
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

function shortcut(event: KeyboardEvent, runner: Runner): void {
  const isCommand = (event.ctrlKey || event.metaKey) && !event.altKey && !event.shiftKey;
  if (isCommand && event.key === "Enter") runner.run();
  else if (isCommand && event.key === "s") saveProgram();
  else if (event.key === "Escape" && !event.defaultPrevented && !document.querySelector("dialog[open]")) runner.stop();
  else return;
  event.preventDefault();
}

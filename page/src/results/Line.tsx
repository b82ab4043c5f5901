import katex from "katex";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Code, Isolated } from "../bidi";
import type * as protocol from "../protocol";

export function Line({ line }: { line: protocol.Line }) {
  return (
    <>
      {line.map((piece) =>
        typeof piece === "string" ? (
          <Isolated text={piece} />
        ) : "code" in piece ? (
          <Code text={piece.code} />
        ) : (
          <Formula {...piece} />
        ),
      )}
    </>
  );
}

export function textOf(line: protocol.Line): string {
  return line.map((piece) => (typeof piece === "string" ? piece : "code" in piece ? piece.code : piece.text)).join("");
}

/** What KaTeX cannot set is shown as Oddly writes it. */
function Formula({ text, latex }: { text: string; latex: string }) {
  const element = useRef<HTMLSpanElement>(null);
  useLayoutEffect(() => {
    if (!element.current) return;
    try {
      katex.render(`\\displaystyle ${latex}`, element.current, { strict: "ignore" });
    } catch {
      element.current.textContent = text;
    }
  }, [text, latex]);
  return <span class="formula" title={text} ref={element} />;
}

// This shows Oddly's messages and `##` comments, in which backticks mark code and `> ` starts an example.

import { Code, Isolated } from "./bidi";

export function Prose({ text }: { text: string }) {
  return <>{text.split(/`([^`]+)`/).map((piece, n) => (n % 2 ? <Code text={piece} /> : <Isolated text={piece} />))}</>;
}

export function Doc({ text, onTry }: { text: string; onTry?: (program: string) => void }) {
  const paragraphs = text.split(/\n\n+/).filter(Boolean);
  return (
    <>
      {paragraphs.map((paragraph) =>
        paragraph.startsWith("> ") ? (
          <div class="example">
            <pre>{paragraph}</pre>
            {onTry && (
              <button type="button" onClick={() => onTry(inputsOf(paragraph))}>
                Try it
              </button>
            )}
          </div>
        ) : (
          <p>
            <Prose text={paragraph} />
          </p>
        ),
      )}
    </>
  );
}

function inputsOf(example: string): string {
  return [...example.matchAll(/^[>.] (.*)/gm)].map((line) => `${line[1]}\n`).join("");
}

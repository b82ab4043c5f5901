import type { Guide } from "../protocol";
import { workOn } from "../work";
import { open } from "../workspace";

export function Examples({ examples }: Pick<Guide, "examples">) {
  return (
    <ul class="cards">
      {examples.map(({ title, summary, program }) => (
        <li>
          <button type="button" class="card" onClick={() => open(workOn(program))}>
            <strong>{title}</strong> <span>{summary}</span>
          </button>
        </li>
      ))}
    </ul>
  );
}

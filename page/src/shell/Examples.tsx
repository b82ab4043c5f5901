import type { Guide } from "../protocol";
import { begin } from "../workspace";

export function Examples({ examples }: Pick<Guide, "examples">) {
  return (
    <ul class="cards">
      {examples.map(({ title, summary, program }) => (
        <li>
          <button type="button" class="card" onClick={() => begin(program)}>
            <strong>{title}</strong> <span>{summary}</span>
          </button>
        </li>
      ))}
    </ul>
  );
}

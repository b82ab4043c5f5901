import { change, work } from "../workspace";

/** These are the CSV files that the program can read. */
export function Tables() {
  const tables = Object.entries(work.value.tables ?? {});
  function remove(name: string) {
    const others = tables.filter(([other]) => other !== name);
    change({ tables: others.length ? Object.fromEntries(others) : null });
  }
  return tables.length ? (
    <ul class="tables" aria-label="CSV files">
      {tables.map(([name]) => (
        <li key={name}>
          <code>{name}</code>{" "}
          <button type="button" aria-label={`Remove ${name}`} onClick={() => remove(name)}>
            Remove
          </button>
        </li>
      ))}
    </ul>
  ) : null;
}

interface Props<T> {
  name: string;
  /** The option `null` goes by this name. */
  usual: string;
  options: readonly T[];
  chosen: T;
  onChoose: (option: T) => void;
}

export function Choice<T extends string | null>({ name, usual, options, chosen, onChoose }: Props<T>) {
  return (
    <div class="choice" role="radiogroup" aria-label={name}>
      {options.map((option) => (
        <label>
          <input type="radio" name={name} checked={option === chosen} onChange={() => onChoose(option)} />
          <span>{option ?? usual}</span>
        </label>
      ))}
    </div>
  );
}

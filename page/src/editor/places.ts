import type { Place } from "../protocol";

/** Oddly counts code points, and the editor counts UTF-16 units. */
export function inUnits(program: string, place: Place): Place {
  const offset = (points: number) => {
    let units = 0;
    for (let n = 0; n < points && units < program.length; n++)
      units += (program.codePointAt(units) ?? 0) > 0xffff ? 2 : 1;
    return units;
  };
  return { from: offset(place.from), to: offset(place.to) };
}

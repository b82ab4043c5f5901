import { useState } from "preact/hooks";
import type { Format } from "../files";

export type Download = (format: Format) => Promise<void>;

interface Props {
  formats: Format[];
  download: Download;
  names?: Partial<Record<Format, string>>;
}

export function Downloads({ formats, download, names }: Props) {
  const [busy, setBusy] = useState<Format | null>(null);
  async function begin(format: Format) {
    if (busy === format) return;
    setBusy(format);
    await download(format).finally(() => setBusy(null));
  }
  return (
    <div class="downloads">
      {formats.map((format) => {
        const name = names?.[format] ?? format.toUpperCase();
        return (
          <button
            type="button"
            aria-label={`Download ${name}`}
            aria-busy={busy === format}
            onClick={() => begin(format)}
          >
            {name}
          </button>
        );
      })}
    </div>
  );
}

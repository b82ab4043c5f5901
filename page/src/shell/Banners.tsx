import { Prose } from "../Doc";
import { absence, notice } from "../notices";

export function Banners() {
  return (
    <div class="banners" role="alert">
      {absence.value && (
        <p class="banner">
          <span>
            <Prose text={absence.value} />
          </span>
        </p>
      )}
      {notice.value && (
        <p class="banner">
          <span>
            <Prose text={notice.value} />
          </span>
          <button type="button" onClick={() => (notice.value = null)}>
            Dismiss
          </button>
        </p>
      )}
    </div>
  );
}

import { Prose } from "../Doc";
import { isConnected, notice } from "../notices";

export function Banners() {
  return (
    <div class="banners" role="alert">
      {!isConnected.value && (
        <p class="banner">
          <span>
            <strong>The server has stopped.</strong> Your work is kept in this browser. Run <code>oddly serve</code>{" "}
            again, and this page will carry on.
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

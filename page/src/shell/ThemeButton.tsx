import { effect, signal } from "@preact/signals";

const KEY = "oddly.v1.theme";
const system = matchMedia("(prefers-color-scheme: dark)");
const isDark = signal(system.matches);

function stored(action: (storage: Storage) => void): void {
  try {
    action(localStorage);
  } catch {
    // The choice then lasts only as long as the page.
  }
}

function follow(): void {
  isDark.value = system.matches;
  stored((storage) => {
    if (storage.getItem(KEY)) isDark.value = storage.getItem(KEY) === "dark";
  });
}

/** The theme is switched. If that brings back the system's own, the page follows the system again. */
function toggle(): void {
  isDark.value = !isDark.value;
  const theme = isDark.value ? "dark" : "light";
  stored((storage) => (isDark.value === system.matches ? storage.removeItem(KEY) : storage.setItem(KEY, theme)));
}

follow();
system.addEventListener("change", follow);
effect(() => {
  document.documentElement.style.colorScheme = isDark.value ? "dark" : "light";
});

export function ThemeButton() {
  return (
    <button
      type="button"
      class="theme"
      aria-label="Dark theme"
      title="Dark theme"
      aria-pressed={isDark}
      onClick={toggle}
    >
      <svg viewBox="0 0 20 20" aria-hidden="true">
        <circle cx="10" cy="10" r="7.5" fill="none" stroke="currentColor" stroke-width="1.6" />
        <path d="M10 2.5a7.5 7.5 0 0 1 0 15z" fill="currentColor" />
      </svg>
    </button>
  );
}

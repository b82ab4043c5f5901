import { signal } from "@preact/signals";

/** A notice tells of something that went wrong, or takes long, outside the program. It stays until it is dismissed. */
export const notice = signal<string | null>(null);
/** While Oddly cannot be reached, this says why. */
export const absence = signal<string | null>(null);

import { signal } from "@preact/signals";

/** Something that went wrong outside the program. It stays until it is dismissed. */
export const notice = signal<string | null>(null);
export const isConnected = signal(true);

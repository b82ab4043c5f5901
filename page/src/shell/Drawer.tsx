import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { openings } from "../workspace";

/** A drawer is a button and the dialog that it opens. Opening other work closes it. */
export function Drawer({ name, children }: { name: string; children: ComponentChildren }) {
  const dialog = useRef<HTMLDialogElement>(null);
  const [openedAt, setOpenedAt] = useState<number | null>(null);
  const isOpen = openedAt === openings.value;
  useLayoutEffect(() => (isOpen ? dialog.current?.showModal() : dialog.current?.close()), [isOpen]);
  const close = () => setOpenedAt(null);
  return (
    <>
      <button type="button" aria-haspopup="dialog" onClick={() => setOpenedAt(openings.value)}>
        {name}
      </button>
      <dialog
        ref={dialog}
        aria-label={name}
        onClose={close}
        onPointerDown={(event) => event.target === dialog.current && close()}
      >
        {isOpen && (
          <div class="drawer">
            <header>
              <h2>{name}</h2>
              <button type="button" onClick={close}>
                Close
              </button>
            </header>
            {children}
          </div>
        )}
      </dialog>
    </>
  );
}

/** Somebody who moved the pointer over the rows so lately may be about to click. */
const AIM_MS = 3000;
let aimedAt = -Infinity;

function note({ target }: PointerEvent): void {
  aimedAt = target instanceof Element && target.closest("[data-steady]") ? performance.now() : -Infinity;
}

addEventListener("pointermove", note);
addEventListener("pointerdown", note);

/** While this holds, no row may come, go or move in a list that is marked `data-steady`. */
export function isAiming(): boolean {
  return performance.now() - aimedAt < AIM_MS;
}

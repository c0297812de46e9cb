/** Somebody who moved the pointer over the rows so lately may be about to click. */
const AIM_MS = 3000;
/** A pointer that never rests holds the rows back for no longer than this. */
const LONGEST_WAIT_MS = 10_000;
let aimedAt = -Infinity;

function note({ target }: PointerEvent): void {
  aimedAt = target instanceof Element && target.closest("[data-steady]") ? performance.now() : -Infinity;
}

addEventListener("pointermove", note);
addEventListener("pointerdown", note);

/** Whether rows may come, go or move in a list that is marked `data-steady`, having waited since a time of `performance.now()`. */
export function mayMoveRows(waitingSince: number): boolean {
  return performance.now() - aimedAt >= AIM_MS || performance.now() - waitingSince >= LONGEST_WAIT_MS;
}

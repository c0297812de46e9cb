import type { Fair, Format } from "@oddspine/client";
import { computed } from "@preact/signals";
import { stored } from "../shared/stored.js";

/**
 * The board takes prices as fractions, the one format that is exact. So a change of format needs no
 * new stream, and a check names the very price that was quoted, however it was rounded for show.
 */
export const WIRE_FORMAT = "fractional";

export const FORMATS = [
  ["decimal", "Decimal"], ["american", "American"], ["fractional", "Fractional"], ["probability", "Probability"],
] as const;

export const chosenFormat = stored("localStorage", "format");
export const format = computed<Format>(() => FORMATS.find(([name]) => name === chosenFormat.value)?.[0] ?? "decimal");

/** A quoted price as decimal odds. */
export function oddsOf(price: string): number {
  const [won = "", staked = "1"] = price.split("/");
  return 1 + Number(won) / Number(staked);
}

function places(least: number, most: number): (value: number) => string {
  const writer = new Intl.NumberFormat("en", { minimumFractionDigits: least, maximumFractionDigits: most, useGrouping: false });
  return (value) => writer.format(value);
}

const [upToOne, one, two, upToThree, upToSix] = [places(0, 1), places(1, 2), places(2, 2), places(2, 3), places(2, 6)];

/** A quoted price in the chosen format. */
export function showPrice(price: string): string {
  if (format.value === "fractional") return price;
  const odds = oddsOf(price);
  if (format.value !== "decimal" || odds >= 100) return showOdds(odds);
  return odds < 1.01 ? upToSix(odds) : upToThree(odds);
}

/** Odds that were worked out, and that nobody quotes, in the chosen format. */
export function showOdds(odds: number): string {
  if (!(odds > 1)) return "";
  switch (format.value) {
    case "decimal":
      return odds >= 100 ? upToOne(odds) : two(odds);
    case "american":
      return odds >= 2 ? `+${upToOne((odds - 1) * 100)}` : `−${upToOne(100 / (odds - 1))}`;
    case "probability":
      return `${odds > 100 || odds < 1.01 ? one(100 / odds) : (100 / odds).toFixed(1)}%`;
    case "fractional":
      return nearFraction(odds - 1);
  }
}

export function showFair({ probability }: Fair): string {
  return showOdds(1 / Number(probability));
}

/** A share, such as an edge or a margin. */
export function showPercent(share: string | number): string {
  return `${(Number(share) * 100).toFixed(1)}%`;
}

/** The fraction with the smallest denominator that is within half a percent. */
function nearFraction(value: number): string {
  let staked = 1;
  while (staked < 1000 && Math.abs(Math.round(value * staked) / staked - value) > value / 200) staked++;
  return `${Math.max(1, Math.round(value * staked))}/${staked}`;
}

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

export function showSize(size: string): string {
  return compact.format(Number(size));
}

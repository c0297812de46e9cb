const paths = {
  pulse: "M1.5 8.5h2.7l1.9-5.5 3.4 10 2-4.5h3",
  pause: "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2ZM6.5 6v4M9.5 6v4",
  link: "M6.7 9.3a2.8 2.8 0 0 0 4 0l2.2-2.2a2.8 2.8 0 0 0-4-4l-.6.6M9.3 6.7a2.8 2.8 0 0 0-4 0L3.1 8.9a2.8 2.8 0 0 0 4 4l.6-.6",
  rewind: "M2.6 9.3A5.6 5.6 0 1 0 3.4 4.8L2.3 6.2M2.3 3v3.2h3.2M8 5.5V8l1.8 1.3",
  compare: "M2.5 5h10.5M10.5 2.5 13 5l-2.5 2.5M13.5 11H3M5.5 8.5 3 11l2.5 2.5",
  list: "M5.5 4h8M5.5 8h8M5.5 12h8M2.5 4h.1M2.5 8h.1M2.5 12h.1",
  scales: "M8 2.5v11M5 13.5h6M3.5 4.5h9M3.5 4.5 1.5 9.5h4ZM12.5 4.5l-2 5h4Z",
  stop: "M5.5 2h5L14 5.5v5L10.5 14h-5L2 10.5v-5ZM5.5 8h5",
  person: "M8 2.5a2.7 2.7 0 1 0 0 5.4 2.7 2.7 0 0 0 0-5.4ZM2.8 13.7c.6-2.2 2.6-3.4 5.2-3.4s4.6 1.2 5.2 3.4",
  away: "M6.5 3.5h-4v10h10v-4M9.5 2.5h4v4M13.5 2.5l-6 6",
  next: "m6 3.5 4.5 4.5L6 12.5",
};

export type GlyphName = keyof typeof paths;

/** The icons that only the console has. */
export function Glyph({ name }: { readonly name: GlyphName }) {
  return <svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d={paths[name]} /></svg>;
}

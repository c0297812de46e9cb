import "./parts.css";
import type { Signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { Badge, Button, type Tone } from "../shared/controls.js";
import { Empty, Failure, Notice } from "../shared/panels.js";
import { Glyph } from "./glyph.js";
import type { Poll } from "./poll.js";
import { isCurrent } from "./service.js";
import { figure, moment, sentence } from "./words.js";

export function Heading({ title, tools, children }: { readonly title: string; readonly tools?: ComponentChildren; readonly children: ComponentChildren }) {
  return (
    <header class="heading">
      <div><h2>{title}</h2><p class="muted">{children}</p></div>
      {tools}
    </header>
  );
}

export function When({ time }: { readonly time: number }) {
  const exact = new Date(time).toISOString();
  return <time class="figure muted" dateTime={exact} title={exact}>{moment(time)}</time>;
}

/** Shows a poll's answer, and says so when that is old. */
export function Loaded<T>({ poll, children }: { readonly poll: Poll<T>; readonly children: (value: T) => ComponentChildren }) {
  const [value, failure] = [poll.value.value, poll.failure.value];
  if (failure?.status === 409) return <Empty title="Not available here">{sentence(failure.message)}</Empty>;
  if (value === undefined) return failure ? <Failure title="This could not be loaded" error={sentence(failure.message)} /> : <p class="loading muted">Loading…</p>;
  const old = failure !== undefined || !isCurrent.value;
  return (
    <>
      {old && <div class="outdated"><Notice tone="warn" icon="clock">This is how it stood at {moment(poll.answeredAt.value)}. It may have changed.</Notice></div>}
      <div class={old ? "loaded old" : "loaded"}>{children(value)}</div>
    </>
  );
}

export const PAGE = 25;

/** Lengthens a list by a page. */
export function More({ shown, total }: { readonly shown: Signal<number>; readonly total: number }) {
  if (total <= shown.value) return null;
  return <div class="pager"><span class="muted">{shown.value} of {figure(total)}</span><Button onClick={() => (shown.value += PAGE)}>Show more</Button></div>;
}

/** Narrows a list as one types. */
export function Finder({ label, search }: { readonly label: string; readonly search: Signal<string> }) {
  return <input class="input" type="search" aria-label={label} placeholder="Search" onInput={(event) => (search.value = event.currentTarget.value)} />;
}

export function Facts({ facts }: { readonly facts: readonly (readonly [name: string, value: ComponentChildren])[] }) {
  return <dl class="facts">{facts.map(([name, value]) => <div><dt class="muted">{name}</dt><dd class="figure">{value}</dd></div>)}</dl>;
}

interface EntryProps {
  readonly tone: Tone;
  readonly outcome: string;
  readonly title: string;
  readonly aside: ComponentChildren;
  /** Whether it is open until somebody closes it. */
  readonly open: boolean;
  readonly children: ComponentChildren;
}

/** A line of a list that opens to say more. */
export function Entry({ tone, outcome, title, aside, open, children }: EntryProps) {
  return (
    <details class="entry" open={open}>
      <summary>
        <Glyph name="next" />
        <span class="entry-outcome"><Badge tone={tone} dot>{outcome}</Badge></span>
        <span class="entry-title">{title}</span>
        <span class="entry-aside muted">{aside}</span>
      </summary>
      <div class="entry-body">{children}</div>
    </details>
  );
}

import { Table } from "../shared/panels.js";
import type { Feed } from "./replies.js";
import { count, figure } from "./words.js";

/** What a feed's adapter has left out, and what it has learned of its provider. */
export function Report({ feed: { name, omissions, facts } }: { readonly feed: Feed }) {
  return (
    <>
      {omissions && (
        <details class="streams" data-report="omissions">
          <summary>{count(omissions.reduce((sum, omission) => sum + omission.count, 0), "item")} left out or not classified</summary>
          <Table label={`Omissions of feed ${name}`} rows={omissions} keyOf={(omission) => omission.cause} columns={[
            { title: "Cause", cell: (omission) => omission.cause },
            { title: "Count", figure: true, cell: (omission) => figure(omission.count) },
            { title: "Example", cell: (omission) => omission.example },
          ]} />
        </details>
      )}
      {facts && (
        <details class="streams" data-report="facts">
          <summary>{count(facts.length, "fact")} about the provider</summary>
          <Table label={`Facts of feed ${name}`} rows={facts} keyOf={(fact) => fact.name} columns={[
            { title: "Fact", cell: (fact) => fact.name },
            { title: "Value", cell: (fact) => fact.value },
          ]} />
        </details>
      )}
    </>
  );
}

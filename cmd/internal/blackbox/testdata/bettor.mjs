// Does as bettor.go does, with the TypeScript client that its first argument names.
const [library, gateway, market] = process.argv.slice(2);
const { Client } = await import(library);

const client = new Client({ urls: [gateway] });
const sub = client.subscribe({});
const revisions = new Set();
sub.onUpdate(async () => {
  if (!sub.usable(market, "h")) return;
  const { revision, selections } = sub.quotes.get(market);
  revisions.add(revision);
  try {
    const verdict = await client.check({ market, selection: "h", price: selections[0].back[0][0], revision });
    if (verdict.accepted && revisions.size > 1 && (await client.history(market)).points.length > 0) {
      process.stdout.write("accepted\n", () => process.exit(0));
    }
  } catch (error) {
    console.error(error); // A busy machine may answer late, and the next update tries again.
  }
});
await sub.done();

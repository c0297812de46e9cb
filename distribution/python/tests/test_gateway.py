import asyncio
import time
from decimal import Decimal
from fractions import Fraction

import pytest
from conftest import eventually, mint, moneyline

from oddspine import AsyncClient, Client, NotFound, Refusal, Unavailable

M1 = "acme:m1"


def home_price(sub):
    quote = sub.usable_quote(M1, "h")
    return quote and quote.selection("h").back[0].price


def test_a_price_that_is_shown_passes_a_check_in_every_format(service, client):
    prices = {
        "decimal": Decimal("1.909091"),
        "american": Decimal(-110),
        "fractional": Fraction(10, 11),
        "probability": Decimal("0.52381"),
    }
    service.provider.format = "fractional"
    service.provider.changes.put(moneyline("m1", "10/11", "9/10"))
    eventually(lambda: client.market(M1).selection("h").back[0].price == prices["decimal"])
    for format, want in prices.items():
        with Client(["127.0.0.1:1", service.url], token=mint(), format=format) as reader, reader.subscribe(markets=M1) as sub:
            price = eventually(lambda: home_price(sub))
            assert (price, type(price)) == (want, type(want))
            bet = {"market": M1, "selection": "h", "price": price, "revision": sub.quotes[M1].revision}
            assert reader.check(**bet, ref=format, meta={"stake": 25}, wait=True).accepted
            refused = reader.check(legs=[bet, bet | {"market": "acme:none"}])
            assert not refused
            assert [leg.reason for leg in refused.legs] == ["ok", "unknown_market"]


def test_a_refusal_has_the_gateways_explanation(service, client):
    with pytest.raises(NotFound, match="there is no market"):
        client.market("acme:a/b?c")
    with pytest.raises(Refusal, match="sports"):
        client.subscribe(sport="tennis")
    with pytest.raises(Refusal, match="method"):
        client.opportunities(method="mean")
    with pytest.raises(ValueError, match="markets is empty"):
        client.subscribe(markets=[])
    with Client(service.url, token=lambda: "wrong") as stranger:
        for call in (stranger.subscribe, stranger.markets):
            with pytest.raises(Refusal, match="HTTP 401"):
                call()
    with Client("127.0.0.1:1") as lost:
        for call in (lost.subscribe, lost.markets):
            with pytest.raises(Unavailable, match=r"127\.0\.0\.1:1"):
                call()


def test_the_view_outlasts_its_token_and_a_restart(service):
    minted = []

    def token():
        minted.append(mint(lifetime_s=3))
        return minted[-1]

    with Client(service.url, token=token) as client, client.subscribe(markets=[M1]) as sub:
        eventually(lambda: len(set(minted)) >= 3)
        service.stop()
        eventually(lambda: not sub.connected)
        assert not sub.usable(M1, "h")
        service.provider.markets["m1"] = moneyline("m1", "1.5", "2.6")
        service.start()
        eventually(lambda: home_price(sub) == Decimal("1.5"))
        assert client.market(M1).event.home == "Ann Roth"


def test_nothing_is_usable_three_seconds_after_the_gateway_freezes(service, client):
    with client.subscribe() as sub, client.watch_comparisons() as compared:
        eventually(lambda: home_price(sub) and compared.usable())
        with service.frozen():
            time.sleep(3.1)
            assert not any(sub.usable(id) for id in sub.quotes)
            assert compared.usable() == []
        eventually(lambda: home_price(sub) and compared.usable())


def test_a_slow_reader_gets_the_newest(service, client):
    with client.subscribe(markets=M1) as sub:
        for cents in range(100, 400):
            service.provider.changes.put(moneyline("m1", f"1.{cents}", "3"))
        eventually(lambda: home_price(sub) == Decimal("1.399"))
        changes = [update.value for update in sub.updates(timeout=0) if update.kind == "changed"]
        assert [quote.selection("h").back[0].price for quote in changes] == [Decimal("1.399")]


def test_an_opportunity_comes_and_goes(service):
    async def watch():
        async with AsyncClient(service.url, token=mint()) as client, client.watch_opportunities(kind="arbitrage") as live:
            service.provider.changes.put(moneyline("m1", "2.2", "1.7"))
            async for update in live:
                if update.kind == "changed":
                    assert update.value.edge == Decimal("0.04761905")
                    assert [o.id for o in await client.opportunities(kind="arbitrage", min_edge=0.04)] == [update.id]
                    service.provider.changes.put(moneyline("m1", "1.9", "1.9"))
                elif update.kind == "removed":
                    return live.usable()
        return None

    assert asyncio.run(watch()) == []


def test_events_history_and_results_become_data_frames(service, client):
    (event,) = client.events("roth", sports="tennis")
    (compared,) = client.event(event.id, reference="acme/m2").markets
    assert compared.selections[0].fair.price == Decimal("1.9")
    assert [m.market for m in client.compare(markets=compared.market)] == [compared.market]
    assert [q.market for q in client.markets(canonical=False)] == [M1, "acme:m2"]
    assert [line.bookmaker for line in client.lines(event.id)] == ["m1", "m2"]
    with client.subscribe(canonical=False) as sub:
        frame = sub.to_pandas()
    assert frame[["market", "selection", "back"]].values.tolist()[2:] == [["acme:m2", "h", 1.8], ["acme:m2", "a", 2.0]]
    assert frame["start"][0].year == 2100
    assert client.results().to_pandas().empty

    settled = [{"id": "h", "status": "won", "dead_heat_factor": "0.5"}, {"id": "a", "status": "lost"}]
    service.provider.changes.put({"id": "m1", "status": "closed", "selections": settled})
    page = next(page for page in client.follow_results() if any(result.market == M1 for result in page))
    won = page.to_pandas(exact=True).query("market == @M1 and selection_status == 'won'")
    assert won[["selection_name", "dead_heat_factor"]].values.tolist() == [["Ann Roth", Decimal("0.5")]]

    history = client.history(M1, selections="h").to_pandas()
    assert history[["status", "selection_status"]].values.tolist()[-2:] == [["open", "active"], ["closed", "won"]]
    assert len(client.history(M1, last=1).points) == 1


def test_the_blocking_client_works_while_an_event_loop_runs_as_in_a_notebook(client):
    async def cell():
        with client.subscribe(markets=M1) as sub:
            return list(sub.quotes)

    assert asyncio.run(cell()) == [M1]

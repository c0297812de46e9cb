start drop=10s
----

# A hold may come before its market.
hold market=a:m1
----

list a
{"id":"m1","market_type":"moneyline",@Leeds~Hull~0,"selections":[{"id":"1","name":"Leeds","price":"2.1"},{"id":"2","name":"Hull","price":"3.1"}]}
----
leeds.hull:moneyline3 suspended(operator) gen=1 from a:m1: home 2.1, draw(suspended), away 3.1

list b
{"id":"x9","market_type":"moneyline",@Hull~Leeds~0,"selections":[{"id":"p","name":"Hull","price":"3.2"},{"id":"r","name":"Leeds","price":"2.2"}]}
----

# It holds the canonical market, and leaves the other provider's open.
all
----
a:m1 suspended(operator) gen=1 from itself: 1 2.1, 2 3.1
b:x9 open gen=1 from itself: p 3.2, r 2.2
leeds.hull:moneyline3 suspended(operator) gen=1 from a:m1: home 2.1, draw(suspended), away 3.1

# Failover does not lift it, and the release leaves nothing of it behind.
down a
----
leeds.hull:moneyline3 suspended(disconnected,operator) gen=1 from a:m1: home 2.1, draw(suspended), away 3.1

wait 100ms
----
! at 100 ms canonical markets moved from feed a to feed b: 1
leeds.hull:moneyline3 suspended(operator) gen=2 from b:x9: home 2.2, draw(suspended), away 3.2

look
----

check moneyline3 home 2.2
----
suspended

release market=moneyline3
----
refused: no such hold is on market c:main:soccer.leeds.hull.20261225T1200:moneyline3 itself; these bear on it: h-2 (market a:m1, by the desk: a rumour)

release market=a:m1
----
leeds.hull:moneyline3 open gen=2 from b:x9: home 2.2, draw(suspended), away 3.2

# A revision from before the release is stale.
check moneyline3 home 2.2
----
stale_revision

list a quiet
----

wait 30s
----
! at 30100 ms canonical markets moved from feed b to feed a: 1
leeds.hull:moneyline3 open gen=3 from a:m1: home 2.1, draw(suspended), away 3.1

# The other way round: a canonical selection is held in every source.
hold market=moneyline3 selection=home
----
leeds.hull:moneyline3 open gen=3 from a:m1: home(suspended) 2.1, draw(suspended), away 3.1

all
----
a:m1 open gen=2 from itself: 1(suspended) 2.1, 2 3.1
b:x9 open gen=1 from itself: p 3.2, r(suspended) 2.2
leeds.hull:moneyline3 open gen=3 from a:m1: home(suspended) 2.1, draw(suspended), away 3.1

hold market=moneyline3
----
leeds.hull:moneyline3 suspended(operator) gen=3 from a:m1: home(suspended) 2.1, draw(suspended), away 3.1

release market=moneyline3
----
refused: 2 holds match: release one by its ID, or all with --all: h-e (selection home of market c:main:soccer.leeds.hull.20261225T1200:moneyline3, by the desk: a rumour), h-f (market c:main:soccer.leeds.hull.20261225T1200:moneyline3, by the desk: a rumour)

release market=moneyline3 all
----
leeds.hull:moneyline3 open gen=3 from a:m1: home 2.1, draw(suspended), away 3.1

# A hold on a feed is a reason to fail over. One on everything is none.
hold everything
----
leeds.hull:moneyline3 suspended(operator) gen=3 from a:m1: home 2.1, draw(suspended), away 3.1

wait 1s
----

release everything
----
leeds.hull:moneyline3 open gen=3 from a:m1: home 2.1, draw(suspended), away 3.1

hold feed=a
----
leeds.hull:moneyline3 suspended(operator) gen=3 from a:m1: home 2.1, draw(suspended), away 3.1

wait 100ms
----
! at 31200 ms canonical markets moved from feed a to feed b: 1
leeds.hull:moneyline3 open gen=4 from b:x9: home 2.2, draw(suspended), away 3.2

release feed=a
----

wait 30s
----
! at 61200 ms canonical markets moved from feed b to feed a: 1
leeds.hull:moneyline3 open gen=5 from a:m1: home 2.1, draw(suspended), away 3.1

# A provider's event holds the canonical one, through a restart and after the provider has gone.
hold event=a:e1
----
leeds.hull:moneyline3 suspended(operator) gen=5 from a:m1: home 2.1, draw(suspended), away 3.1

restart
----
leeds.hull:moneyline3 suspended(restart,operator) gen=5 from a:m1: home 2.1, draw(suspended), away 3.1

list b
----

reload without=a
----
! at 61200 ms canonical markets moved from feed a to feed b: 1
leeds.hull:moneyline3 suspended(operator) gen=6 from b:x9: home 2.2, draw(suspended), away 3.2

all
----
b:x9 open gen=2 from itself: p 3.2, r 2.2
leeds.hull:moneyline3 suspended(operator) gen=6 from b:x9: home 2.2, draw(suspended), away 3.2

release event=a:e1
----
leeds.hull:moneyline3 open gen=6 from b:x9: home 2.2, draw(suspended), away 3.2

hold market=nobody:m1
----
refused: no such feed: "nobody"

hold market=m1
----
refused: "m1" is no whole ID: write it as the quote does, such as acme:m1

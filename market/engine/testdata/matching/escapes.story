# A source that changes its line stays held, though another stays behind.
start
----

list a quiet
{"id":"t","market_type":"total","line":"2.5",@Leeds~Hull~0,"selections":[{"id":"o","name":"Over","price":"1.9"},{"id":"u","name":"Under","price":"1.9"}]}
----

list b quiet
{"id":"t","market_type":"total","line":"2.5",@Leeds~Hull~0,"selections":[{"id":"o","name":"Over","price":"1.9"},{"id":"u","name":"Under","price":"1.9"}]}
----

hold market=total@2.5 quiet
----

send a quiet
{"id":"t","line":"3.5"}
----

all
----
a:t suspended(operator) gen=1 from itself: o 1.9, u 1.9
b:t suspended(operator) gen=1 from itself: o 1.9, u 1.9
leeds.hull:total@2.5 suspended(operator) gen=2 from b:t: over 1.9, under 1.9
leeds.hull:total@3.5 suspended(operator) gen=1 from a:t: over 1.9, under 1.9

release market=total@2.5 quiet
----

all
----
a:t open gen=1 from itself: o 1.9, u 1.9
b:t open gen=1 from itself: o 1.9, u 1.9
leeds.hull:total@2.5 open gen=2 from b:t: over 1.9, under 1.9
leeds.hull:total@3.5 open gen=1 from a:t: over 1.9, under 1.9

# So does one that names another team.
start
----

list a quiet
{"id":"t","market_type":"total","line":"2.5",@Leeds~Hull~0,"selections":[{"id":"o","name":"Over","price":"1.9"},{"id":"u","name":"Under","price":"1.9"}]}
----

list b quiet
{"id":"t","market_type":"total","line":"2.5",@Leeds~Hull~0,"selections":[{"id":"o","name":"Over","price":"1.9"},{"id":"u","name":"Under","price":"1.9"}]}
----

hold event=c:main:soccer.leeds.hull.20261225T1200 quiet
----

send b quiet
{"id":"t","event":{"away":"Derby"}}
----

all
----
a:t suspended(operator) gen=1 from itself: o 1.9, u 1.9
b:t suspended(operator) gen=1 from itself: o 1.9, u 1.9
leeds.derby:total@2.5 suspended(operator) gen=1 from b:t: over 1.9, under 1.9
leeds.hull:total@2.5 suspended(operator) gen=1 from a:t: over 1.9, under 1.9

# A game that is listed again under new IDs is held, with its start moved or not.
start
----

list a quiet
{"id":"t","market_type":"total","line":"2.5",@Leeds~Hull~0,"selections":[{"id":"o","name":"Over","price":"1.9"},{"id":"u","name":"Under","price":"1.9"}]}
----

hold event=a:e1 quiet
----

list a quiet
{"id":"t2","market_type":"total","line":"2.5","event":{"id":"e2","sport":"soccer","home":"Leeds","away":"Hull","start":1798203600000},"selections":[{"id":"o","name":"Over","price":"1.9"},{"id":"u","name":"Under","price":"1.9"}]}
----

send a quiet
{"id":"t3","market_type":"total","line":"2.5","event":{"id":"e3","sport":"soccer","home":"Leeds","away":"Hull","start":1798203900000},"selections":[{"id":"o","name":"Over","price":"1.9"},{"id":"u","name":"Under","price":"1.9"}]}
----

all
----
a:t closed(absent) gen=2 from itself: o 1.9, u 1.9
a:t2 suspended(operator) gen=2 from itself: o 1.9, u 1.9
a:t3 suspended(operator) gen=2 from itself: o 1.9, u 1.9
leeds.hull:total@2.5 closed(absent) gen=2 from a:t: over 1.9, under 1.9
leeds.hull.20261225T1300:total@2.5 suspended(operator) gen=2 from a:t2: over 1.9, under 1.9
leeds.hull.20261225T1305:total@2.5 suspended(operator) gen=2 from a:t3: over 1.9, under 1.9

# The second game of a double-header is not.
start
----

list a quiet
{"id":"t","market_type":"total","line":"2.5",@Leeds~Hull~0,"selections":[{"id":"o","name":"Over","price":"1.9"},{"id":"u","name":"Under","price":"1.9"}]}
----

hold event=a:e1 quiet
----

send a quiet
{"id":"t2","market_type":"total","line":"2.5","event":{"id":"e2","sport":"soccer","home":"Leeds","away":"Hull","start":1798214400000},"selections":[{"id":"o","name":"Over","price":"1.9"},{"id":"u","name":"Under","price":"1.9"}]}
----

all
----
a:t suspended(operator) gen=1 from itself: o 1.9, u 1.9
a:t2 open gen=1 from itself: o 1.9, u 1.9
leeds.hull:total@2.5 suspended(operator) gen=1 from a:t: over 1.9, under 1.9
leeds.hull.20261225T1600:total@2.5 open gen=1 from a:t2: over 1.9, under 1.9

# Where each line is a market of its own, a hold goes on to that bookmaker's next line, and no other's.
start
----

list a quiet
{"id":"e1/one/totals/2.5","market_type":"total","line":"2.5",@Leeds~Hull~0,"selections":[{"id":"o","name":"Over","price":"1.9"},{"id":"u","name":"Under","price":"1.9"}]}
{"id":"e1/two/totals/2.5","market_type":"total","line":"2.5",@Leeds~Hull~0,"selections":[{"id":"o","name":"Over","price":"1.9"},{"id":"u","name":"Under","price":"1.9"}]}
----

hold market=a:e1/one/totals/2.5 selection=o quiet
----

list a quiet
{"id":"e1/one/totals/3","market_type":"total","line":"3",@Leeds~Hull~0,"selections":[{"id":"o","name":"Over","price":"1.9"},{"id":"u","name":"Under","price":"1.9"}]}
{"id":"e1/two/totals/3","market_type":"total","line":"3",@Leeds~Hull~0,"selections":[{"id":"o","name":"Over","price":"1.9"},{"id":"u","name":"Under","price":"1.9"}]}
----

all
----
a:e1/one/totals/2.5 closed(absent) gen=2 from itself: o(suspended) 1.9, u 1.9
a:e1/one/totals/3 open gen=2 from itself: o(suspended) 1.9, u 1.9
a:e1/two/totals/2.5 closed(absent) gen=2 from itself: o 1.9, u 1.9
a:e1/two/totals/3 open gen=2 from itself: o 1.9, u 1.9
leeds.hull:total@2.5 closed(absent) gen=2 from a:e1/one/totals/2.5: over(suspended) 1.9, under 1.9
leeds.hull:total@3 open gen=2 from a:e1/one/totals/3: over(suspended) 1.9, under 1.9

# Holds on canonical IDs keep covering their sources while matching is off, even after a takeover.
start
----

list a quiet
{"id":"t","market_type":"total","line":"2.5",@Leeds~Hull~0,"selections":[{"id":"o","name":"Over","price":"1.9"},{"id":"u","name":"Under","price":"1.9"}]}
----

list b quiet
{"id":"t","market_type":"total","line":"2.5",@Leeds~Hull~0,"selections":[{"id":"o","name":"Over","price":"1.9"},{"id":"u","name":"Under","price":"1.9"}]}
----

hold market=total@2.5 quiet
----

restart off quiet
----

takeover quiet
----

list a quiet
----

list b quiet
----

all
----
a:t suspended(operator) gen=2 from itself: o 1.9, u 1.9
b:t suspended(operator) gen=2 from itself: o 1.9, u 1.9

# Operators' decisions are there when matching returns.
start
----

list a quiet
{"id":"t","market_type":"total","line":"2.5",@Tottenham~Hull~0,"selections":[{"id":"o","name":"Over","price":"1.9"},{"id":"u","name":"Under","price":"1.9"}]}
----

list b quiet
{"id":"t","market_type":"total","line":"2.5",@Lilywhites~Hull~0,"selections":[{"id":"o","name":"Over","price":"1.9"},{"id":"u","name":"Under","price":"1.9"}]}
----

accept quiet
----

restart off quiet
----

takeover quiet
----

restart quiet
----

list b quiet
----

list a quiet
----

sources
----
a:t in tottenham.hull is tottenham.hull:total@2.5: o=over u=under
b:t in tottenham.hull is tottenham.hull:total@2.5: o=over u=under

# After an accept and an unlink, a hold is on the event that it was placed on, whichever is unlinked.
start
----

list a quiet
{"id":"t","market_type":"total","line":"2.5",@Tottenham~Hull~0,"selections":[{"id":"o","name":"Over","price":"1.9"},{"id":"u","name":"Under","price":"1.9"}]}
----

list b quiet
{"id":"t","market_type":"total","line":"2.5",@Lilywhites~Hull~0,"selections":[{"id":"o","name":"Over","price":"1.9"},{"id":"u","name":"Under","price":"1.9"}]}
----

hold event=c:main:soccer.lilywhites.hull.20261225T1200 quiet
----

accept quiet
----

unlink a quiet
----

all
----
a:t open gen=1 from itself: o 1.9, u 1.9
b:t suspended(operator) gen=1 from itself: o 1.9, u 1.9
lilywhites.hull:total@2.5 suspended(operator) gen=1 from b:t: over 1.9, under 1.9
tottenham.hull:total@2.5 open gen=1 from a:t: over 1.9, under 1.9

start
----

list a quiet
{"id":"t","market_type":"total","line":"2.5",@Tottenham~Hull~0,"selections":[{"id":"o","name":"Over","price":"1.9"},{"id":"u","name":"Under","price":"1.9"}]}
----

list b quiet
{"id":"t","market_type":"total","line":"2.5",@Lilywhites~Hull~0,"selections":[{"id":"o","name":"Over","price":"1.9"},{"id":"u","name":"Under","price":"1.9"}]}
----

hold event=c:main:soccer.lilywhites.hull.20261225T1200 quiet
----

accept quiet
----

unlink b quiet
----

all
----
a:t open gen=1 from itself: o 1.9, u 1.9
b:t suspended(operator) gen=1 from itself: o 1.9, u 1.9
lilywhites.hull:total@2.5 suspended(operator) gen=1 from b:t: over 1.9, under 1.9
tottenham.hull:total@2.5 open gen=1 from a:t: over 1.9, under 1.9

start
----

list a quiet
{"id":"t","market_type":"total","line":"2.5",@Tottenham~Hull~0,"selections":[{"id":"o","name":"Over","price":"1.9"},{"id":"u","name":"Under","price":"1.9"}]}
----

list b quiet
{"id":"t","market_type":"total","line":"2.5",@Lilywhites~Hull~0,"selections":[{"id":"o","name":"Over","price":"1.9"},{"id":"u","name":"Under","price":"1.9"}]}
----

hold event=c:main:soccer.tottenham.hull.20261225T1200 quiet
----

accept quiet
----

unlink a quiet
----

all
----
a:t suspended(operator) gen=1 from itself: o 1.9, u 1.9
b:t open gen=1 from itself: o 1.9, u 1.9
lilywhites.hull:total@2.5 open gen=1 from b:t: over 1.9, under 1.9
tottenham.hull:total@2.5 suspended(operator) gen=1 from a:t: over 1.9, under 1.9

start
----

list a quiet
{"id":"t","market_type":"total","line":"2.5",@Tottenham~Hull~0,"selections":[{"id":"o","name":"Over","price":"1.9"},{"id":"u","name":"Under","price":"1.9"}]}
----

list b quiet
{"id":"t","market_type":"total","line":"2.5",@Lilywhites~Hull~0,"selections":[{"id":"o","name":"Over","price":"1.9"},{"id":"u","name":"Under","price":"1.9"}]}
----

hold event=c:main:soccer.tottenham.hull.20261225T1200 quiet
----

accept quiet
----

unlink b quiet
----

all
----
a:t suspended(operator) gen=1 from itself: o 1.9, u 1.9
b:t open gen=1 from itself: o 1.9, u 1.9
lilywhites.hull:total@2.5 open gen=1 from b:t: over 1.9, under 1.9
tottenham.hull:total@2.5 suspended(operator) gen=1 from a:t: over 1.9, under 1.9

# A hold goes on to a line that had been listed before.
start drop=1m
----

list a quiet
{"id":"t","market_type":"total","line":"2.5",@Leeds~Hull~0,"selections":[{"id":"o","name":"Over","price":"1.9"},{"id":"u","name":"Under","price":"1.9"}]}
----

list a quiet
{"id":"t3","market_type":"total","line":"3",@Leeds~Hull~0,"selections":[{"id":"o","name":"Over","price":"1.9"},{"id":"u","name":"Under","price":"1.9"}]}
----

hold market=a:t3 quiet
----

list a quiet
{"id":"t","market_type":"total","line":"2.5",@Leeds~Hull~0,"selections":[{"id":"o","name":"Over","price":"1.9"},{"id":"u","name":"Under","price":"1.9"}]}
----

show
----
leeds.hull:total@2.5 suspended(operator) gen=3 from a:t: over 1.9, under 1.9
leeds.hull:total@3 closed(absent) gen=3 from a:t3: over 1.9, under 1.9

# The new line may come before the old one goes. A line that was there before the hold is left alone.
start drop=1m
----

list a quiet
{"id":"t","market_type":"total","line":"2.5",@Leeds~Hull~0,"selections":[{"id":"o","name":"Over","price":"1.9"},{"id":"u","name":"Under","price":"1.9"}]}
{"id":"t1","market_type":"total","line":"1.5",@Leeds~Hull~0,"selections":[{"id":"o","name":"Over","price":"1.9"},{"id":"u","name":"Under","price":"1.9"}]}
----

hold market=a:t quiet
----

send a
{"id":"t3","market_type":"total","line":"3",@Leeds~Hull~0,"selections":[{"id":"o","name":"Over","price":"1.9"},{"id":"u","name":"Under","price":"1.9"}]}
{"id":"t","status":"closed"}
----
leeds.hull:total@3 open gen=1 from a:t3: over 1.9, under 1.9
leeds.hull:total@2.5 closed(provider) gen=1 from a:t: over 1.9, under 1.9
leeds.hull:total@3 suspended(operator) gen=1 from a:t3: over 1.9, under 1.9

show
----
leeds.hull:total@1.5 open gen=1 from a:t1: over 1.9, under 1.9
leeds.hull:total@2.5 closed(provider) gen=1 from a:t: over 1.9, under 1.9
leeds.hull:total@3 suspended(operator) gen=1 from a:t3: over 1.9, under 1.9

# So may the game's new listing.
start drop=1m
----

list a quiet
{"id":"t","market_type":"total","line":"2.5",@Leeds~Hull~0,"selections":[{"id":"o","name":"Over","price":"1.9"},{"id":"u","name":"Under","price":"1.9"}]}
----

hold event=a:e1 quiet
----

send a
{"id":"t2","market_type":"total","line":"2.5","event":{"id":"e2","sport":"soccer","home":"Leeds","away":"Hull","start":1798203600000},"selections":[{"id":"o","name":"Over","price":"1.9"},{"id":"u","name":"Under","price":"1.9"}]}
{"id":"t","status":"closed"}
----
leeds.hull.20261225T1300:total@2.5 open gen=1 from a:t2: over 1.9, under 1.9
leeds.hull:total@2.5 closed(provider) gen=1 from a:t: over 1.9, under 1.9
leeds.hull.20261225T1300:total@2.5 suspended(operator) gen=1 from a:t2: over 1.9, under 1.9

# The new listing may spell a side otherwise, and come after the old one has been dropped.
start drop=1m
----

list a quiet
{"id":"t","market_type":"total","line":"2.5",@Leeds~Hull~0,"selections":[{"id":"o","name":"Over","price":"1.9"},{"id":"u","name":"Under","price":"1.9"}]}
----

hold market=a:t quiet
----

list a quiet
{"id":"other"}
----

wait 2m quiet
----

send a
{"id":"t2","market_type":"total","line":"3.5","event":{"id":"e2","sport":"soccer","home":"Leeds United","away":"Hull","start":1798200000000},"selections":[{"id":"o","name":"Over","price":"1.9"},{"id":"u","name":"Under","price":"1.9"}]}
----
leeds-united.hull:total@3.5 suspended(operator) gen=2 from a:t2: over 1.9, under 1.9

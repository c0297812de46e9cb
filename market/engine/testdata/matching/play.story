# Once one source says that the game is in play, no market of that game follows pre-match prices.
start
----

list a quiet
{"id":"m","market_type":"moneyline",@Leeds~Hull~0,"selections":[{"id":"h","name":"Leeds","price":"2.5"},{"id":"d","name":"Draw","price":"3.5"},{"id":"a","name":"Hull","price":"2.9"}]}
----

list b quiet
{"id":"m","market_type":"moneyline",@Leeds~Hull~0,"selections":[{"id":"h","name":"Leeds","price":"2.6"},{"id":"d","name":"Draw","price":"3.5"},{"id":"a","name":"Hull","price":"2.8"}]}
{"id":"t","market_type":"total","line":"2.5",@Leeds~Hull~0,"selections":[{"id":"o","name":"Over","price":"1.9"},{"id":"u","name":"Under","price":"1.9"}]}
----

send a
{"id":"m","in_play":true,"bet_delay_ms":5000,"selections":[{"id":"h","price":"1.02"}]}
----
leeds.hull:moneyline3 open in-play gen=1 from a:m: home 1.02, draw 3.5, away 2.9
leeds.hull:total@2.5 suspended(stale) in-play gen=1 from b:t: over 1.9, under 1.9

all
----
a:m open in-play gen=1 from itself: h 1.02, d 3.5, a 2.9
b:m open behind-play gen=1 from itself: h 2.6, d 3.5, a 2.8
b:t open behind-play gen=1 from itself: o 1.9, u 1.9
leeds.hull:moneyline3 open in-play gen=1 from a:m: home 1.02, draw 3.5, away 2.9
leeds.hull:total@2.5 suspended(stale) in-play gen=1 from b:t: over 1.9, under 1.9

down a
----
leeds.hull:moneyline3 suspended(disconnected) in-play gen=1 from a:m: home 1.02, draw 3.5, away 2.9

wait 1m
----

look
----

check moneyline3 home 2.6
----
suspended

# That lasts through a restart and a takeover, though the source that said so is not heard again.
restart quiet
----

list b
----
leeds.hull:total@2.5 suspended(stale) in-play gen=2 from b:t: over 1.9, under 1.9

takeover
----

list b
----
leeds.hull:moneyline3 suspended(stale) in-play gen=3 from b:m: home 2.6, draw 3.5, away 2.8
leeds.hull:total@2.5 suspended(stale) in-play gen=3 from b:t: over 1.9, under 1.9

# The other source counts once it is in play itself.
send b
{"id":"m","in_play":true,"selections":[{"id":"h","price":"1.03"}]}
----
leeds.hull:moneyline3 open in-play gen=3 from b:m: home 1.03, draw 3.5, away 2.8

# The market leaves a source that is behind at once, and does not go back to it.
start
----

list a quiet
{"id":"m","market_type":"moneyline",@Leeds~Hull~0,"selections":[{"id":"h","name":"Leeds","price":"2.5"},{"id":"d","name":"Draw","price":"3.5"},{"id":"a","name":"Hull","price":"2.9"}]}
----

list b quiet
{"id":"m","market_type":"moneyline",@Leeds~Hull~0,"selections":[{"id":"h","name":"Leeds","price":"2.6"},{"id":"d","name":"Draw","price":"3.5"},{"id":"a","name":"Hull","price":"2.8"}]}
----

send b
{"id":"m","in_play":true,"bet_delay_ms":5000,"selections":[{"id":"h","price":"1.02"}]}
----
! at 0 ms canonical markets moved from feed a to feed b: 1
leeds.hull:moneyline3 open in-play gen=2 from b:m: home 1.02, draw 3.5, away 2.8

wait 1m
----

# A source that clears its flag as it shuts the market takes nothing back.
send b
{"id":"m","status":"suspended","in_play":false}
----
leeds.hull:moneyline3 suspended(provider,stale) in-play gen=2 from b:m: home 1.02, draw 3.5, away 2.8

down b quiet
----

wait 1m
----

# One that offers the game as pre-match again does.
list b
----
! at 120000 ms canonical markets moved from feed b to feed a: 1
leeds.hull:moneyline3 open gen=3 from a:m: home 2.5, draw 3.5, away 2.9

wait 30s
----

# An operator may follow a source that is behind, but only by naming the market or its event.
start manual
----

list a quiet
{"id":"m","market_type":"moneyline",@Leeds~Hull~0,"selections":[{"id":"h","name":"Leeds","price":"2.5"},{"id":"d","name":"Draw","price":"3.5"},{"id":"a","name":"Hull","price":"2.9"}]}
----

list b quiet
{"id":"m","market_type":"moneyline",@Leeds~Hull~0,"selections":[{"id":"h","name":"Leeds","price":"2.6"},{"id":"d","name":"Draw","price":"3.5"},{"id":"a","name":"Hull","price":"2.8"}]}
----

wait 10s
----

send a quiet
{"id":"m","in_play":true,"bet_delay_ms":5000,"selections":[{"id":"h","price":"1.02"}]}
----

down a quiet
----

handoff from=a to=b
----
! at 10000 ms canonical markets moved from feed a to feed b: 1
leeds.hull:moneyline3 suspended(stale) in-play gen=2 from b:m: home 2.6, draw 3.5, away 2.8

handoff market=moneyline3 to=b
----
leeds.hull:moneyline3 open gen=3 from b:m: home 2.6, draw 3.5, away 2.8

# A source that is unlinked takes its word with it.
start
----

list a quiet
{"id":"m","market_type":"moneyline",@Leeds~Hull~0,"selections":[{"id":"h","name":"Leeds","price":"2.5"},{"id":"d","name":"Draw","price":"3.5"},{"id":"a","name":"Hull","price":"2.9"}]}
----

list b quiet
{"id":"m","market_type":"moneyline",@Leeds~Hull~0,"selections":[{"id":"h","name":"Leeds","price":"2.6"},{"id":"d","name":"Draw","price":"3.5"},{"id":"a","name":"Hull","price":"2.8"}]}
----

send b quiet
{"id":"m","in_play":true,"bet_delay_ms":5000,"selections":[{"id":"h","price":"1.02"}]}
----

down b quiet
----

unlink b
----
! at 0 ms canonical markets moved from feed b to feed a: 1
leeds.hull:moneyline3 open gen=3 from a:m: home 2.5, draw 3.5, away 2.9
leeds.hull~2983908335:moneyline3 suspended(disconnected) in-play gen=1 from b:m: home 1.02, draw 3.5, away 2.8

# The game is remembered after its only source has been dropped.
start drop=1m
----

list a quiet
{"id":"m","market_type":"moneyline",@Leeds~Hull~0,"selections":[{"id":"h","name":"Leeds","price":"2.5"},{"id":"d","name":"Draw","price":"3.5"},{"id":"a","name":"Hull","price":"2.9"}]}
----

send a quiet
{"id":"m","in_play":true,"bet_delay_ms":5000,"selections":[{"id":"h","price":"1.02"}]}
{"id":"m","status":"closed"}
----

wait 2m
----
leeds.hull:moneyline3 removed

list b
{"id":"m","market_type":"moneyline",@Leeds~Hull~0,"selections":[{"id":"h","name":"Leeds","price":"2.6"},{"id":"d","name":"Draw","price":"3.5"},{"id":"a","name":"Hull","price":"2.8"}]}
----
leeds.hull:moneyline3 suspended(stale) in-play gen=1 from b:m: home 2.6, draw 3.5, away 2.8

# A new market that lacks the flag takes nothing back, even once the one in play has closed.
start
----

list a quiet
{"id":"t","market_type":"total","line":"2.5","in_play":true,@Leeds~Hull~0,"selections":[{"id":"o","name":"Over","price":"1.9"},{"id":"u","name":"Under","price":"1.9"}]}
----

list b quiet
{"id":"m","market_type":"moneyline",@Leeds~Hull~0,"selections":[{"id":"h","name":"Leeds","price":"2.5"},{"id":"d","name":"Draw","price":"3.5"},{"id":"a","name":"Hull","price":"2.9"}]}
----

send a quiet
{"id":"t","status":"closed","selections":[{"id":"o","status":"won"},{"id":"u","status":"lost"}]}
{"id":"t2","market_type":"total","line":"3.5",@Leeds~Hull~0,"selections":[{"id":"o","name":"Over","price":"1.9"},{"id":"u","name":"Under","price":"1.9"}]}
----

show
----
leeds.hull:moneyline3 suspended(stale) in-play gen=1 from b:m: home 2.5, draw 3.5, away 2.9
leeds.hull:total@2.5 closed(provider) in-play gen=1 from a:t: over(won) 1.9, under(lost) 1.9
leeds.hull:total@3.5 suspended(stale) in-play gen=1 from a:t2: over 1.9, under 1.9

# A game that is put off begins anew, and parts from a feed that keeps the old day.
send a quiet
{"id":"t2","event":{"start":1798300000000}}
----

show
----
leeds.hull:moneyline3 open gen=1 from b:m: home 2.5, draw 3.5, away 2.9
leeds.hull.20261226T1546:total@2.5 closed(provider) in-play gen=1 from a:t: over(won) 1.9, under(lost) 1.9
leeds.hull.20261226T1546:total@3.5 open gen=1 from a:t2: over 1.9, under 1.9

# A game that has a winner has begun, whatever its flags say.
start
----

list a quiet
{"id":"t","market_type":"total","line":"2.5",@Leeds~Hull~0,"selections":[{"id":"o","name":"Over","price":"1.9"},{"id":"u","name":"Under","price":"1.9"}]}
----

list b quiet
{"id":"m","market_type":"moneyline",@Leeds~Hull~0,"selections":[{"id":"h","name":"Leeds","price":"2.5"},{"id":"d","name":"Draw","price":"3.5"},{"id":"a","name":"Hull","price":"2.9"}]}
----

send b
{"id":"m","status":"closed","selections":[{"id":"h","status":"won"}]}
----
leeds.hull:moneyline3 closed(provider) gen=1 from b:m: home(won) 2.5, draw 3.5, away 2.9
leeds.hull:total@2.5 suspended(stale) in-play gen=1 from a:t: over 1.9, under 1.9

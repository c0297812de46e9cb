# A winner from a source that is not followed closes the market.
start drop=1m
----

list a quiet
{"id":"m","market_type":"moneyline",@Leeds~Hull~0,"selections":[{"id":"h","name":"Leeds","price":"2.5"},{"id":"d","name":"Draw","price":"3.5"},{"id":"a","name":"Hull","price":"2.9"}]}
----

list b quiet
{"id":"m","market_type":"moneyline",@Leeds~Hull~0,"selections":[{"id":"h","name":"Leeds","price":"2.6"},{"id":"d","name":"Draw","price":"3.5"},{"id":"a","name":"Hull","price":"2.8"}]}
----

send b
{"id":"m","status":"closed","certainty":1,"selections":[{"id":"h","status":"won"},{"id":"d","status":"lost"},{"id":"a","status":"lost"}]}
----
leeds.hull:moneyline3 closed(provider) certainty=1 gen=1 from a:m: home(won) 2.5, draw(lost) 3.5, away(lost) 2.9

look
----

check moneyline3 home 2.5
----
closed

# That source's corrections come through, and so does its rollback.
send b
{"id":"m","certainty":2}
{"id":"m","selections":[{"id":"h","dead_heat_factor":"0.5"}]}
{"id":"m","status":"open","certainty":0,"selections":[{"id":"h","status":"active"},{"id":"d","status":"active"},{"id":"a","status":"active"}]}
----
leeds.hull:moneyline3 closed(provider) certainty=2 gen=1 from a:m: home(won) 2.5, draw(lost) 3.5, away(lost) 2.9
leeds.hull:moneyline3 closed(provider) certainty=2 gen=1 from a:m: home(won) 2.5 dead_heat=0.5, draw(lost) 3.5, away(lost) 2.9
leeds.hull:moneyline3 open gen=1 from a:m: home 2.5, draw 3.5, away 2.9

# The result outlasts its source, a restart and a takeover.
send b quiet
{"id":"m","status":"closed","certainty":1,"selections":[{"id":"h","status":"won"},{"id":"d","status":"lost"},{"id":"a","status":"lost"}]}
----

wait 2m
----

restart quiet
----

list a
----

show
----
leeds.hull:moneyline3 closed(provider) certainty=1 gen=1 from a:m: home(won) 2.5 dead_heat=0.5, draw(lost) 3.5, away(lost) 2.9

takeover
----

list a
----
leeds.hull:moneyline3 closed(provider) certainty=1 gen=3 from a:m: home(won) 2.5 dead_heat=0.5, draw(lost) 3.5, away(lost) 2.9

# It outlasts the canonical market too, for a provider that lists the game late.
start drop=1m
----

list a quiet
{"id":"m","market_type":"moneyline",@Leeds~Hull~0,"selections":[{"id":"h","name":"Leeds","price":"2.5"},{"id":"d","name":"Draw","price":"3.5"},{"id":"a","name":"Hull","price":"2.9"}]}
----

send a quiet
{"id":"m","status":"closed","certainty":1,"selections":[{"id":"h","status":"won"},{"id":"d","status":"lost"},{"id":"a","status":"lost"}]}
----

wait 2m
----
leeds.hull:moneyline3 removed

list b
{"id":"m","market_type":"moneyline",@Leeds Utd~Hull~0,"selections":[{"id":"h","name":"Leeds","price":"2.6"},{"id":"d","name":"Draw","price":"3.5"},{"id":"a","name":"Hull","price":"2.8"}]}
----
leeds.hull:moneyline3 closed(provider) certainty=1 gen=1 from b:m: home(won) 2.6, draw(lost) 3.5, away(lost) 2.8

# Some time after the last provider has dropped it, nothing of it is left.
send b quiet
{"id":"m","status":"closed"}
----

wait 1h quiet
----

list c3 quiet
{"id":"other"}
----

wait 1h quiet
----

list c3 quiet
{"id":"other"}
----

control
----
[ka kb kc3]

# A partial settlement closes only those selections, until it leaves just one.
start
----

list a quiet
{"id":"m","market_type":"moneyline",@Leeds~Hull~0,"selections":[{"id":"h","name":"Leeds","price":"2.5"},{"id":"d","name":"Draw","price":"3.5"},{"id":"a","name":"Hull","price":"2.9"}]}
----

list b quiet
{"id":"m","market_type":"moneyline",@Leeds~Hull~0,"selections":[{"id":"h","name":"Leeds","price":"2.6"},{"id":"d","name":"Draw","price":"3.5"},{"id":"a","name":"Hull","price":"2.8"}]}
----

send b
{"id":"m","selections":[{"id":"d","status":"lost"}]}
{"id":"m","selections":[{"id":"a","status":"lost"}]}
----
leeds.hull:moneyline3 open gen=1 from a:m: home 2.5, draw(lost) 3.5, away 2.9
leeds.hull:moneyline3 suspended(provider) gen=1 from a:m: home 2.5, draw(lost) 3.5, away(lost) 2.9

# A void counts only from the source followed.
start drop=1m
----

list a quiet
{"id":"m","market_type":"moneyline",@Leeds~Hull~0,"selections":[{"id":"h","name":"Leeds","price":"2.5"},{"id":"d","name":"Draw","price":"3.5"},{"id":"a","name":"Hull","price":"2.9"}]}
----

list b quiet
{"id":"m","market_type":"moneyline",@Leeds~Hull~0,"selections":[{"id":"h","name":"Leeds","price":"2.6"},{"id":"d","name":"Draw","price":"3.5"},{"id":"a","name":"Hull","price":"2.8"}]}
----

send b
{"id":"m","status":"closed","selections":[{"id":"h","status":"void"},{"id":"d","status":"void"},{"id":"a","status":"void"}]}
----

send a
{"id":"m","status":"closed","selections":[{"id":"h","status":"void"},{"id":"d","status":"void"},{"id":"a","status":"void"}]}
----
leeds.hull:moneyline3 closed(provider) gen=1 from a:m: home(void) 2.5, draw(void) 3.5, away(void) 2.9

send b quiet
{"id":"m","status":"open","certainty":0,"selections":[{"id":"h","status":"active"},{"id":"d","status":"active"},{"id":"a","status":"active"}]}
----

wait 2m
----
! at 60000 ms canonical markets moved from feed a to feed b: 1
leeds.hull:moneyline3 closed(provider) gen=2 from b:m: home(void) 2.6, draw(void) 3.5, away(void) 2.8

# That does not depend on which source is listed first.
start
----

list b
{"id":"m","status":"closed","market_type":"moneyline",@Leeds~Hull~0,"selections":[{"id":"h","name":"Leeds","status":"void","price":"2.5"},{"id":"d","name":"Draw","status":"void","price":"3.5"},{"id":"a","name":"Hull","status":"void","price":"2.9"}]}
----
leeds.hull:moneyline3 closed(provider) gen=1 from b:m: home(void) 2.5, draw(void) 3.5, away(void) 2.9

list a
{"id":"m","market_type":"moneyline",@Leeds~Hull~0,"selections":[{"id":"h","name":"Leeds","price":"2.5"},{"id":"d","name":"Draw","price":"3.5"},{"id":"a","name":"Hull","price":"2.9"}]}
----
! at 0 ms canonical markets moved from feed b to feed a: 1
leeds.hull:moneyline3 open gen=2 from a:m: home 2.5, draw 3.5, away 2.9

# Different winners leave no result, until a source corrects itself or an operator decides.
start
----

list a quiet
{"id":"m","market_type":"moneyline",@Leeds~Hull~0,"selections":[{"id":"h","name":"Leeds","price":"2.5"},{"id":"d","name":"Draw","price":"3.5"},{"id":"a","name":"Hull","price":"2.9"}]}
----

list b quiet
{"id":"m","market_type":"moneyline",@Leeds~Hull~0,"selections":[{"id":"h","name":"Leeds","price":"2.6"},{"id":"d","name":"Draw","price":"3.5"},{"id":"a","name":"Hull","price":"2.8"}]}
----

send a quiet
{"id":"m","status":"closed","certainty":1,"selections":[{"id":"h","status":"won"},{"id":"d","status":"lost"},{"id":"a","status":"lost"}]}
----

send b
{"id":"m","status":"closed","selections":[{"id":"h","status":"lost"},{"id":"d","status":"lost"},{"id":"a","status":"won"}]}
----
! at 0 ms a:m and b:m disagree on the result of leeds.hull:moneyline3, which is closed with none; to take one's word, run: oddspine handoff --market 'leeds.hull:moneyline3' --to SOURCE
leeds.hull:moneyline3 closed(provider,mismatch) gen=1 from a:m: home(suspended) 2.5, draw(suspended) 3.5, away(suspended) 2.9

send b
{"id":"m","status":"closed","certainty":1,"selections":[{"id":"h","status":"won"},{"id":"d","status":"lost"},{"id":"a","status":"lost"}]}
----
leeds.hull:moneyline3 closed(provider) certainty=1 gen=1 from a:m: home(won) 2.5, draw(lost) 3.5, away(lost) 2.9

send b quiet
{"id":"m","status":"closed","selections":[{"id":"h","status":"lost"},{"id":"d","status":"lost"},{"id":"a","status":"won"}]}
----

handoff market=moneyline3 to=b
----
! at 0 ms canonical markets moved from feed a to feed b: 1
leeds.hull:moneyline3 closed(provider) certainty=1 gen=2 from b:m: home(lost) 2.6, draw(lost) 3.5, away(won) 2.8

# So does a winner beside the void of the source followed.
start
----

list a quiet
{"id":"m","market_type":"moneyline",@Leeds~Hull~0,"selections":[{"id":"h","name":"Leeds","price":"2.5"},{"id":"d","name":"Draw","price":"3.5"},{"id":"a","name":"Hull","price":"2.9"}]}
----

list b quiet
{"id":"m","market_type":"moneyline",@Leeds~Hull~0,"selections":[{"id":"h","name":"Leeds","price":"2.6"},{"id":"d","name":"Draw","price":"3.5"},{"id":"a","name":"Hull","price":"2.8"}]}
----

send b quiet
{"id":"m","status":"closed","certainty":1,"selections":[{"id":"h","status":"won"},{"id":"d","status":"lost"},{"id":"a","status":"lost"}]}
----

send a
{"id":"m","status":"closed","selections":[{"id":"h","status":"void"},{"id":"d","status":"void"},{"id":"a","status":"void"}]}
----
! at 0 ms b:m and a:m disagree on the result of leeds.hull:moneyline3, which is closed with none; to take one's word, run: oddspine handoff --market 'leeds.hull:moneyline3' --to SOURCE
leeds.hull:moneyline3 closed(provider,mismatch) gen=1 from a:m: home(suspended) 2.5, draw(suspended) 3.5, away(suspended) 2.9

# The void of another venue does not, even once the market has only that one left to follow.
start drop=1m
----

list a quiet
{"id":"m","market_type":"moneyline",@Leeds~Hull~0,"selections":[{"id":"h","name":"Leeds","price":"2.5"},{"id":"d","name":"Draw","price":"3.5"},{"id":"a","name":"Hull","price":"2.9"}]}
----

list b quiet
{"id":"m","market_type":"moneyline",@Leeds~Hull~0,"selections":[{"id":"h","name":"Leeds","price":"2.6"},{"id":"d","name":"Draw","price":"3.5"},{"id":"a","name":"Hull","price":"2.8"}]}
----

send a quiet
{"id":"m","status":"closed","certainty":1,"selections":[{"id":"h","status":"won"},{"id":"d","status":"lost"},{"id":"a","status":"lost"}]}
----

wait 50s
----

send b
{"id":"m","status":"closed","selections":[{"id":"h","status":"void"},{"id":"d","status":"void"},{"id":"a","status":"void"}]}
----

wait 30s
----
! at 60000 ms canonical markets moved from feed a to feed b: 1
leeds.hull:moneyline3 closed(provider) certainty=1 gen=2 from b:m: home(won) 2.6, draw(lost) 3.5, away(lost) 2.8

# A handoff of a whole feed leaves a result alone.
start
----

list a quiet
{"id":"m","market_type":"moneyline",@Leeds~Hull~0,"selections":[{"id":"h","name":"Leeds","price":"2.5"},{"id":"d","name":"Draw","price":"3.5"},{"id":"a","name":"Hull","price":"2.9"}]}
----

list b quiet
{"id":"m","market_type":"moneyline",@Leeds~Hull~0,"selections":[{"id":"h","name":"Leeds","price":"2.6"},{"id":"d","name":"Draw","price":"3.5"},{"id":"a","name":"Hull","price":"2.8"}]}
----

send a quiet
{"id":"m","status":"closed","certainty":1,"selections":[{"id":"h","status":"won"},{"id":"d","status":"lost"},{"id":"a","status":"lost"}]}
----

handoff from=a to=b
----

show
----
leeds.hull:moneyline3 closed(provider) certainty=1 gen=1 from a:m: home(won) 2.5, draw(lost) 3.5, away(lost) 2.9

# A source that is unlinked takes its result with it.
start
----

list a quiet
{"id":"m","market_type":"moneyline",@Leeds~Hull~0,"selections":[{"id":"h","name":"Leeds","price":"2.5"},{"id":"d","name":"Draw","price":"3.5"},{"id":"a","name":"Hull","price":"2.9"}]}
----

list b quiet
{"id":"m","market_type":"moneyline",@Leeds~Hull~0,"selections":[{"id":"h","name":"Leeds","price":"2.6"},{"id":"d","name":"Draw","price":"3.5"},{"id":"a","name":"Hull","price":"2.8"}]}
----

send b quiet
{"id":"m","status":"closed","certainty":1,"selections":[{"id":"h","status":"won"},{"id":"d","status":"lost"},{"id":"a","status":"lost"}]}
----

unlink b
----
leeds.hull:moneyline3 open gen=1 from a:m: home 2.5, draw 3.5, away 2.9
leeds.hull~2983908335:moneyline3 closed(provider) certainty=1 gen=1 from b:m: home(won) 2.6, draw(lost) 3.5, away(lost) 2.8

# A snapshot that leaves a result out is no rollback.
start
----

list a quiet
{"id":"t","market_type":"total","line":"2.5",@Leeds~Hull~0,"selections":[{"id":"o","name":"Over","price":"1.9"},{"id":"u","name":"Under","price":"1.9"}]}
----

list b quiet
{"id":"t","market_type":"total","line":"2.5",@Leeds~Hull~0,"selections":[{"id":"o","name":"Over","price":"1.9"},{"id":"u","name":"Under","price":"1.9"}]}
----

send b quiet
{"id":"t","status":"closed","selections":[{"id":"o","status":"won"},{"id":"u","status":"lost"}]}
----

list b quiet
{"id":"t","market_type":"total","line":"2.5","status":"closed",@Leeds~Hull~0,"selections":[{"id":"o","name":"Over","price":"1.9"},{"id":"u","name":"Under","price":"1.9"}]}
----

list b quiet
{"id":"t","status":"closed"}
----

show
----
leeds.hull:total@2.5 closed(provider) gen=1 from a:t: over(won) 1.9, under(lost) 1.9

# Neither is using the market's ID for the next line.
start
----

list a quiet
{"id":"t","market_type":"total","line":"2.5",@Leeds~Hull~0,"selections":[{"id":"o","name":"Over","price":"1.9"},{"id":"u","name":"Under","price":"1.9"}]}
----

list b quiet
{"id":"t","market_type":"total","line":"2.5",@Leeds~Hull~0,"selections":[{"id":"o","name":"Over","price":"1.9"},{"id":"u","name":"Under","price":"1.9"}]}
----

send b quiet
{"id":"t","status":"closed","selections":[{"id":"o","status":"won"},{"id":"u","status":"lost"}]}
{"id":"t","line":"3.5","status":"open","selections":[{"id":"o","status":"active"},{"id":"u","status":"active"}]}
----

show
----
leeds.hull:total@2.5 closed(provider) gen=1 from a:t: over(won) 1.9, under(lost) 1.9
leeds.hull:total@3.5 open gen=1 from b:t: over 1.9, under 1.9

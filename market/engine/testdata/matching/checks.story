# A multiple cannot have two legs on one market by naming it in two ways.
start
----

list a quiet
{"id":"m","market_type":"moneyline",@Leeds~Hull~0,"selections":[{"id":"h","name":"Leeds","price":"2.5"},{"id":"d","name":"Draw","price":"3.5"},{"id":"a","name":"Hull","price":"2.9"}]}
{"id":"t","market_type":"total","line":"2.5",@Leeds~Hull~0,"selections":[{"id":"o","name":"Over","price":"1.9"},{"id":"u","name":"Under","price":"1.9"}]}
----

list b quiet
{"id":"m","market_type":"moneyline",@Leeds~Hull~0,"selections":[{"id":"h","name":"Leeds","price":"2.6"},{"id":"d","name":"Draw","price":"3.5"},{"id":"a","name":"Hull","price":"2.8"}]}
----

multiple moneyline3 total@2.5
----
ok

multiple moneyline3 b:m
----
same_market

multiple a:m b:m
----
same_market

# A new score makes a revision of the canonical market stale.
look
----

send a quiet
{"id":"m","event":{"score":"1-0"}}
----

check moneyline3 home 2.5
----
stale_revision

# Markets of one team each can add up to an impossible book, which none of them shows.
start
----

list a quiet
{"id":"1","market_type":"team_to_win",@Leeds~Hull~0,"selections":[{"id":"yes","name":"Leeds","price":"1.5"}]}
{"id":"2","market_type":"team_to_win",@Leeds~Hull~0,"selections":[{"id":"yes","name":"Hull","price":"6"}]}
{"id":"3","market_type":"team_to_win",@Leeds~Hull~0,"selections":[{"id":"yes","name":"Tie","price":"4"}]}
----

send a
{"id":"1","selections":[{"id":"yes","price":"150"}]}
{"id":"1","selections":[{"id":"yes","price":"1.55"}]}
----
leeds.hull:moneyline3 suspended(mismatch) gen=1 from a:e1: home 150, draw 4, away 6
leeds.hull:moneyline3 open gen=1 from a:e1: home 1.55, draw 4, away 6

# A score that comes with one market is that of the event's others too.
start
----

list a quiet
{"id":"m","market_type":"moneyline",@Leeds~Hull~0,"selections":[{"id":"h","name":"Leeds","price":"2.5"},{"id":"d","name":"Draw","price":"3.5"},{"id":"a","name":"Hull","price":"2.9"}]}
{"id":"t","market_type":"total","line":"2.5",@Leeds~Hull~0,"selections":[{"id":"o","name":"Over","price":"1.9"},{"id":"u","name":"Under","price":"1.9"}]}
----

look
----

send a quiet
{"id":"m","event":{"score":"1-0"}}
----

check total@2.5 over 1.9
----
stale_revision

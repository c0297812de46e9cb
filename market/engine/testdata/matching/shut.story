# A provider's own suspension causes no failover.
start
----

list a quiet
{"id":"m1","market_type":"moneyline",@Leeds United~Hull City~0,"selections":[{"id":"1","name":"Leeds United","price":"2.1"},{"id":"2","name":"Hull City","price":"3.1"},{"id":"3","name":"The Draw","price":"4.1"}]}
----

list b quiet
{"id":"x9","market_type":"moneyline",@Hull~Leeds Utd~5,"selections":[{"id":"p","name":"Hull","price":"3.2"},{"id":"q","name":"Draw","price":"4.2"},{"id":"r","name":"Leeds Utd","price":"2.2"}]}
----

send a
{"id":"m1","status":"suspended"}
----
leeds-united.hull-city:moneyline3 suspended(provider) gen=1 from a:m1: home 2.1, draw 4.1, away 3.1

wait 1m
----

# A failover does not lift it.
down a
----
leeds-united.hull-city:moneyline3 suspended(provider,disconnected) gen=1 from a:m1: home 2.1, draw 4.1, away 3.1

wait 100ms
----
! at 60100 ms canonical markets moved from feed a to feed b: 1
leeds-united.hull-city:moneyline3 suspended(provider) gen=2 from b:x9: home 2.2, draw 4.2, away 3.2

send b
{"id":"x9","selections":[{"id":"r","price":"2.25"}]}
----
leeds-united.hull-city:moneyline3 suspended(provider) gen=2 from b:x9: home 2.25, draw 4.2, away 3.2

restart quiet
----

list b
----
leeds-united.hull-city:moneyline3 suspended(provider) gen=2 from b:x9: home 2.2, draw 4.2, away 3.2

# The new source must suspend and reopen.
send b
{"id":"x9","status":"suspended"}
{"id":"x9","status":"open"}
----
leeds-united.hull-city:moneyline3 suspended(provider) gen=2 from b:x9: home 2.2, draw 4.2, away 3.2
leeds-united.hull-city:moneyline3 open gen=2 from b:x9: home 2.2, draw 4.2, away 3.2

# The same goes for one selection, and an operator can lift it.
start
----

list a quiet
{"id":"m1","market_type":"moneyline",@Leeds United~Hull City~0,"selections":[{"id":"1","name":"Leeds United","price":"2.1"},{"id":"2","name":"Hull City","price":"3.1"},{"id":"3","name":"The Draw","price":"4.1"}]}
----

list b quiet
{"id":"x9","market_type":"moneyline",@Hull~Leeds Utd~5,"selections":[{"id":"p","name":"Hull","price":"3.2"},{"id":"q","name":"Draw","price":"4.2"},{"id":"r","name":"Leeds Utd","price":"2.2"}]}
----

send a quiet
{"id":"m1","selections":[{"id":"2","status":"suspended"}]}
----

down a quiet
----

wait 100ms
----
! at 100 ms canonical markets moved from feed a to feed b: 1
leeds-united.hull-city:moneyline3 open gen=2 from b:x9: home 2.2, draw 4.2, away(suspended) 3.2

handoff market=moneyline3
----
leeds-united.hull-city:moneyline3 open gen=3 from b:x9: home 2.2, draw 4.2, away 3.2

# A late price from a standby does not reopen a closed market, even once the source that
# closed it has been dropped.
start drop=1m
----

list a quiet
{"id":"m1","market_type":"moneyline",@Leeds United~Hull City~0,"selections":[{"id":"1","name":"Leeds United","price":"2.1"},{"id":"2","name":"Hull City","price":"3.1"},{"id":"3","name":"The Draw","price":"4.1"}]}
----

list b quiet
{"id":"x9","market_type":"moneyline",@Hull~Leeds Utd~5,"selections":[{"id":"p","name":"Hull","price":"3.2"},{"id":"q","name":"Draw","price":"4.2"},{"id":"r","name":"Leeds Utd","price":"2.2"}]}
----

send a
{"id":"m1","status":"closed","selections":[{"id":"1","status":"won"}]}
----
leeds-united.hull-city:moneyline3 closed(provider) gen=1 from a:m1: home(won) 2.1, draw 4.1, away 3.1

down a
----

wait 2m
----
! at 60000 ms canonical markets moved from feed a to feed b: 1
leeds-united.hull-city:moneyline3 closed(provider) gen=2 from b:x9: home(won) 2.2, draw 4.2, away 3.2

send b
{"id":"x9","selections":[{"id":"r","price":"1.5"}]}
----
leeds-united.hull-city:moneyline3 closed(provider) gen=2 from b:x9: home(won) 1.5, draw 4.2, away 3.2

send b
{"id":"x9","status":"closed"}
----
leeds-united.hull-city:moneyline3 closed(provider) gen=2 from b:x9: home(won) 1.5, draw 4.2, away 3.2

wait 2m
----
leeds-united.hull-city:moneyline3 removed

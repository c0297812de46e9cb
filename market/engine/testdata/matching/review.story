# What is unsure waits for review.
start
----

list a
{"id":"m1","market_type":"moneyline",@Tottenham~Hull~0,"selections":[{"id":"1","name":"Tottenham","price":"2"},{"id":"2","name":"Hull","price":"2"}]}
----
tottenham.hull:moneyline2 open gen=1 from a:m1: home 2, away 2

list b
{"id":"m1","market_type":"moneyline",@Hull~Lilywhites~0,"selections":[{"id":"1","name":"Hull","price":"2"},{"id":"2","name":"Lilywhites","price":"2"}]}
----
hull.lilywhites:moneyline2 open gen=1 from b:m1: home 2, away 2

queue
----
b:e1 and a:e1, swapped: the names are only alike

accept
----
hull.lilywhites:moneyline2 removed

sources
----
a:m1 in tottenham.hull is tottenham.hull:moneyline2: 1=home 2=away
b:m1 in tottenham.hull is tottenham.hull:moneyline2: 1=away 2=home

# The link outlasts a moved start and a restart.
send b
{"id":"m1","event":{"start":1798300000000}}
----

restart quiet
----

sources
----
a:m1 in tottenham.hull is tottenham.hull:moneyline2: 1=home 2=away
b:m1 in tottenham.hull is tottenham.hull:moneyline2: 1=away 2=home

# An event that is unlinked is not suggested again.
unlink b
----
hull.lilywhites.20261226T1546:moneyline2 suspended(restart) gen=1 from b:m1: home 2, away 2

queue
----

unlink b
----
refused: b:e1 is linked to no other event

# An alias matches what was waiting.
start
----

list a quiet
{"id":"m1","market_type":"moneyline",@Tottenham~Hull~0,"selections":[{"id":"1","name":"Tottenham","price":"2"},{"id":"2","name":"Hull","price":"2"}]}
----

list b quiet
{"id":"m1","market_type":"moneyline",@Hull~Lilywhites~0,"selections":[{"id":"1","name":"Hull","price":"2"},{"id":"2","name":"Lilywhites","price":"2"}]}
----

restart alias=Tottenham-Lilywhites
----
tottenham.hull:moneyline2 suspended(restart) gen=1 from a:m1: home 2, away 2
hull.lilywhites:moneyline2 removed

sources
----
a:m1 in tottenham.hull is tottenham.hull:moneyline2: 1=home 2=away
b:m1 in tottenham.hull is tottenham.hull:moneyline2: 1=away 2=home

# Without matching, events keep their feeds' IDs.
restart off
----
tottenham.hull:moneyline2 removed

sources
----
a:m1 in a:e1 is alone: 1= 2=
b:m1 in b:e1 is alone: 1= 2=

restart
----
tottenham.hull:moneyline2 suspended(restart) gen=1 from a:m1: home 2, away 2

# A start that is hours out may be another game.
start
----

list a quiet
{"id":"m1","market_type":"moneyline",@Leeds~Hull~0,"selections":[{"id":"1","name":"Leeds","price":"2"},{"id":"2","name":"Hull","price":"2"}]}
----

list b quiet
{"id":"m1","market_type":"moneyline",@Leeds~Hull~210,"selections":[{"id":"1","name":"Leeds","price":"2"},{"id":"2","name":"Hull","price":"2"}]}
----

queue
----
b:e1 and a:e1, same: the starts are 210 minutes apart

reject
----

queue
----

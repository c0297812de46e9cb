# Prices that tell of another game send a join to review.
start
----

list a
{"id":"m1","market_type":"moneyline",@Leeds~Hull~0,"selections":[{"id":"1","name":"Leeds","price":"1.25"},{"id":"x","name":"Draw","price":"6"},{"id":"2","name":"Hull","price":"12"}]}
----
leeds.hull:moneyline3 open gen=1 from a:m1: home 1.25, draw 6, away 12

list b
{"id":"m1","market_type":"moneyline",@Leeds~Hull~0,"selections":[{"id":"1","name":"Leeds","price":"12"},{"id":"x","name":"Draw","price":"6"},{"id":"2","name":"Hull","price":"1.25"}]}
----
leeds.hull~2983908335:moneyline3 open gen=1 from b:m1: home 12, draw 6, away 1.25

queue
----
b:e1 and a:e1, same: the prices are 68 points of probability apart

# An operator may know better, and may take that back.
accept
----
leeds.hull~2983908335:moneyline3 removed

queue
----

undo b:e1
----
leeds.hull~2983908335:moneyline3 open gen=1 from b:m1: home 12, draw 6, away 1.25

queue
----
b:e1 and a:e1, same: the prices are 68 points of probability apart

# Later prices undo nothing.
start
----

list a quiet
{"id":"m1","market_type":"moneyline",@Leeds~Hull~0,"selections":[{"id":"1","name":"Leeds","price":"1.25"},{"id":"x","name":"Draw","price":"6"},{"id":"2","name":"Hull","price":"12"}]}
----

list b quiet
{"id":"m1","market_type":"moneyline",@Leeds~Hull~0,"selections":[{"id":"1","name":"Leeds","price":"1.27"},{"id":"x","name":"Draw","price":"6"},{"id":"2","name":"Hull","price":"11"}]}
----

send b
{"id":"m1","market_type":"moneyline",@Leeds~Hull~0,"selections":[{"id":"1","name":"Leeds","price":"12"},{"id":"x","name":"Draw","price":"6"},{"id":"2","name":"Hull","price":"1.25"}]}
----

restart quiet
----

queue
----

sources
----
a:m1 in leeds.hull is leeds.hull:moneyline3: 1=home x=draw 2=away
b:m1 in leeds.hull is leeds.hull:moneyline3: 1=home x=draw 2=away

# The test waits for a tight book.
start
----

list a quiet
{"id":"m1","market_type":"moneyline",@Leeds~Hull~0,"selections":[{"id":"1","name":"Leeds","price":"1.25"},{"id":"x","name":"Draw","price":"6"},{"id":"2","name":"Hull","price":"12"}]}
----

list b quiet
{"id":"m1","market_type":"moneyline",@Leeds~Hull~0,"selections":[{"id":"1","name":"Leeds","price":"5"},{"id":"x","name":"Draw","price":"3"},{"id":"2","name":"Hull","price":"1.1"}]}
----

queue
----

send b
{"id":"m1","market_type":"moneyline",@Leeds~Hull~0,"selections":[{"id":"1","name":"Leeds","price":"12"},{"id":"x","name":"Draw","price":"6"},{"id":"2","name":"Hull","price":"1.25"}]}
----
leeds.hull~2983908335:moneyline3 open gen=1 from b:m1: home 12, draw 6, away 1.25

queue
----
b:e1 and a:e1, same: the prices are 68 points of probability apart

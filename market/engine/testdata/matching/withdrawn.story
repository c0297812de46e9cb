# Before the start, a market whose source drops the line follows the next that has it.
start
----

list a quiet
{"id":"t","market_type":"total","line":"2.5",@Leeds~Hull~0,"selections":[{"id":"o","name":"Over","price":"1.9"},{"id":"u","name":"Under","price":"1.9"}]}
----

list b quiet
{"id":"t","market_type":"total","line":"2.5",@Leeds~Hull~0,"selections":[{"id":"o","name":"Over","price":"1.95"},{"id":"u","name":"Under","price":"1.9"}]}
----

list a
{"id":"t3","market_type":"total","line":"3",@Leeds~Hull~0,"selections":[{"id":"o","name":"Over","price":"1.9"},{"id":"u","name":"Under","price":"1.9"}]}
----
! at 0 ms canonical markets moved from feed a to feed b: 1
leeds.hull:total@2.5 open gen=3 from b:t: over 1.95, under 1.9
leeds.hull:total@3 open gen=2 from a:t3: over 1.9, under 1.9

# After the start that takes a price from after the withdrawal. A snapshot that repeats one is none.
start drop=1m
----

list a quiet
{"id":"t","market_type":"total","line":"2.5",@Leeds~Hull~0,"selections":[{"id":"o","name":"Over","price":"1.9"},{"id":"u","name":"Under","price":"1.9"}]}
----

list b quiet
{"id":"t","market_type":"total","line":"2.5",@Leeds~Hull~0,"selections":[{"id":"o","name":"Over","price":"1.95"},{"id":"u","name":"Under","price":"1.9"}]}
----

wait 9h
----

list a
{"id":"t3","market_type":"total","line":"3",@Leeds~Hull~0,"selections":[{"id":"o","name":"Over","price":"1.9"},{"id":"u","name":"Under","price":"1.9"}]}
----
leeds.hull:total@2.5 suspended(absent) gen=2 from a:t: over 1.9, under 1.9
leeds.hull:total@3 open gen=2 from a:t3: over 1.9, under 1.9

wait 1s
----

list b
----

wait 2m
----
! at 32460000 ms canonical markets moved from feed a to feed b: 1
leeds.hull:total@2.5 suspended(stale) gen=3 from b:t: over 1.95, under 1.9

takeover
----

list b
----
leeds.hull:total@2.5 suspended(stale) gen=2 from b:t: over 1.95, under 1.9

wait 1s
----

send b
{"id":"t","selections":[{"id":"o","price":"2.05"}]}
----
leeds.hull:total@2.5 open gen=2 from b:t: over 2.05, under 1.9

# The same goes for a source that gives its market another line in play.
start
----

list a quiet
{"id":"t","market_type":"total","line":"2.5","in_play":true,@Leeds~Hull~0,"selections":[{"id":"o","name":"Over","price":"1.9"},{"id":"u","name":"Under","price":"1.9"}]}
----

list b quiet
{"id":"t","market_type":"total","line":"2.5","in_play":true,@Leeds~Hull~0,"selections":[{"id":"o","name":"Over","price":"1.95"},{"id":"u","name":"Under","price":"1.9"}]}
----

send a
{"id":"t","line":"3.5"}
----
! at 0 ms canonical markets moved from feed a to feed b: 1
leeds.hull:total@2.5 suspended(stale) in-play gen=2 from b:t: over 1.95, under 1.9
leeds.hull:total@3.5 open in-play gen=1 from a:t: over 1.9, under 1.9

wait 1s
----

send b
{"id":"t","selections":[{"id":"o","price":"2.05"}]}
----
leeds.hull:total@2.5 open in-play gen=2 from b:t: over 2.05, under 1.9

# A source that offers the market again needs no new price.
start
----

list a quiet
{"id":"t","market_type":"total","line":"2.5","in_play":true,@Leeds~Hull~0,"selections":[{"id":"o","name":"Over","price":"1.9"},{"id":"u","name":"Under","price":"1.9"}]}
----

list a
{"id":"other"}
----
leeds.hull:total@2.5 closed(absent) in-play gen=2 from a:t: over 1.9, under 1.9

list a
{"id":"t","market_type":"total","line":"2.5","in_play":true,@Leeds~Hull~0,"selections":[{"id":"o","name":"Over","price":"1.9"},{"id":"u","name":"Under","price":"1.9"}]}
----
leeds.hull:total@2.5 open in-play gen=3 from a:t: over 1.9, under 1.9

# A source may suspend its market before it gives it another line.
start
----

list a quiet
{"id":"t","market_type":"total","line":"2.5",@Leeds~Hull~0,"selections":[{"id":"o","name":"Over","price":"1.9"},{"id":"u","name":"Under","price":"1.9"}]}
----

list b quiet
{"id":"t","market_type":"total","line":"2.5",@Leeds~Hull~0,"selections":[{"id":"o","name":"Over","price":"1.9"},{"id":"u","name":"Under","price":"1.9"}]}
----

send a
{"id":"t","status":"suspended"}
{"id":"t","status":"open","line":"3.5"}
----
leeds.hull:total@2.5 suspended(provider) gen=1 from a:t: over 1.9, under 1.9
! at 0 ms canonical markets moved from feed a to feed b: 1
leeds.hull:total@2.5 open gen=2 from b:t: over 1.9, under 1.9
leeds.hull:total@3.5 open gen=1 from a:t: over 1.9, under 1.9

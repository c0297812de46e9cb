start
----

list b quiet
{"id":"x9","market_type":"moneyline",@Hull City~Leeds Utd~5,"selections":[{"id":"p","name":"Hull City","price":"3.2"},{"id":"r","name":"Leeds Utd","price":"2.2"}]}
----

list a
{"id":"m1","market_type":"moneyline",@Leeds~Hull~0,"selections":[{"id":"1","name":"Leeds","price":"2.1"},{"id":"2","name":"Hull","price":"3.1"}]}
----
! at 0 ms canonical markets moved from feed b to feed a: 1
hull-city.leeds-united.20261225T1205:moneyline3 open gen=2 from a:m1: home 3.1, draw(suspended), away 2.1

# The IDs are those that b gave, though a is now the first to come.
takeover
----

list a
----
hull-city.leeds-united.20261225T1205:moneyline3 open gen=2 from a:m1: home 3.1, draw(suspended), away 2.1

list b
----

# What a had shut stays shut, though the new writer has never heard from a.
send a
{"id":"m1","status":"suspended"}
----
hull-city.leeds-united.20261225T1205:moneyline3 suspended(provider) gen=2 from a:m1: home 3.1, draw(suspended), away 2.1

takeover
----

list b
----
hull-city.leeds-united.20261225T1205:moneyline3 suspended(provider) gen=3 from b:x9: home 3.2, draw(suspended), away 2.2

takeover
----

list b
----
hull-city.leeds-united.20261225T1205:moneyline3 suspended(provider) gen=4 from b:x9: home 3.2, draw(suspended), away 2.2

list a
----
! at 0 ms canonical markets moved from feed b to feed a: 1
hull-city.leeds-united.20261225T1205:moneyline3 open gen=5 from a:m1: home 3.1, draw(suspended), away 2.1

# Likewise for one selection, of which the source that shut it speaks for itself.
send a
{"id":"m1","selections":[{"id":"1","status":"suspended"}]}
----
hull-city.leeds-united.20261225T1205:moneyline3 open gen=5 from a:m1: home 3.1, draw(suspended), away(suspended) 2.1

takeover
----

list a
----
hull-city.leeds-united.20261225T1205:moneyline3 open gen=4 from a:m1: home 3.1, draw(suspended), away 2.1

list b
----

send a
{"id":"m1","selections":[{"id":"1","status":"suspended"}]}
----
hull-city.leeds-united.20261225T1205:moneyline3 open gen=4 from a:m1: home 3.1, draw(suspended), away(suspended) 2.1

takeover
----

list b
----
hull-city.leeds-united.20261225T1205:moneyline3 open gen=6 from b:x9: home 3.2, draw(suspended), away(suspended) 2.2

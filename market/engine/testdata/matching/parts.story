# A team's market with no yes is no part of a moneyline.
start
----

list a
{"id":"LEE","market_type":"team_to_win",@Leeds~Hull~0,"selections":[{"id":"1","name":"Leeds","price":"2"}]}
----
! at 0 ms the market a:LEE stays by itself: it has no selection yes

send a
{"id":"LEE","status":"suspended"}
----

sources
----
a:LEE in leeds.hull is alone: 1=

# Markets of one team each may change places in one input.
start
----

list a quiet
{"id":"1","market_type":"team_to_win",@Leeds~Hull~0,"selections":[{"id":"yes","name":"Leeds","price":"2"}]}
{"id":"2","market_type":"team_to_win",@Leeds~Hull~0,"selections":[{"id":"yes","name":"Hull","price":"4"}]}
{"id":"3","market_type":"team_to_win",@Leeds~Hull~0,"selections":[{"id":"yes","name":"Tie","price":"3"}]}
----

list a
{"id":"1","market_type":"team_to_win",@Leeds~Hull~0,"selections":[{"id":"yes","name":"Hull","price":"4"}]}
{"id":"2","market_type":"team_to_win",@Leeds~Hull~0,"selections":[{"id":"yes","name":"Leeds","price":"2"}]}
{"id":"3","market_type":"team_to_win",@Leeds~Hull~0,"selections":[{"id":"yes","name":"Tie","price":"3"}]}
----
leeds.hull:moneyline3 open gen=2 from a:e1: home 2, draw 3, away 4

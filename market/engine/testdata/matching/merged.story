# A hold on a canonical selection follows it into the event that it is merged with.
start
----

list a quiet
{"id":"m1","market_type":"moneyline",@Tottenham~Hull~0,"selections":[{"id":"1","name":"Tottenham","price":"2"},{"id":"2","name":"Hull","price":"3"}]}
----

list b quiet
{"id":"m1","market_type":"moneyline",@Hull~Lilywhites~0,"selections":[{"id":"1","name":"Hull","price":"3"},{"id":"2","name":"Lilywhites","price":"2"}]}
----

hold market=c:main:soccer.hull.lilywhites.20261225T1200:moneyline3 selection=home
----
hull.lilywhites:moneyline3 open gen=1 from b:m1: home(suspended) 3, draw(suspended), away 2

accept
----
tottenham.hull:moneyline3 open gen=1 from a:m1: home 2, draw(suspended), away(suspended) 3
hull.lilywhites:moneyline3 removed

restart quiet
----

list a quiet
----

list b quiet
----

all
----
a:m1 open gen=2 from itself: 1 2, 2(suspended) 3
b:m1 open gen=2 from itself: 1(suspended) 3, 2 2
tottenham.hull:moneyline3 open gen=2 from a:m1: home 2, draw(suspended), away(suspended) 3

release market=c:main:soccer.hull.lilywhites.20261225T1200:moneyline3 quiet
----

all
----
a:m1 open gen=2 from itself: 1 2, 2 3
b:m1 open gen=2 from itself: 1 3, 2 2
tottenham.hull:moneyline3 open gen=2 from a:m1: home 2, draw(suspended), away 3

# So does one on an event whose provider names other teams.
start
----

list a quiet
{"id":"m1","market_type":"moneyline",@Leeds~TBD~0,"selections":[{"id":"1","name":"Leeds","price":"2"},{"id":"2","name":"TBD","price":"3"}]}
----

hold event=c:main:soccer.leeds.tbd.20261225T1200
----
leeds.tbd:moneyline3 suspended(operator) gen=1 from a:m1: home 2, draw(suspended), away 3

list a quiet
{"id":"m1","market_type":"moneyline",@Leeds~Hull~0,"selections":[{"id":"1","name":"Leeds","price":"2"},{"id":"2","name":"Hull","price":"3"}]}
----

all
----
a:m1 suspended(operator) gen=2 from itself: 1 2, 2 3
leeds.hull:moneyline3 suspended(operator) gen=2 from a:m1: home 2, draw(suspended), away 3

release event=c:main:soccer.leeds.tbd.20261225T1200
----
leeds.hull:moneyline3 open gen=2 from a:m1: home 2, draw(suspended), away 3

# A selection's hold goes with it when the side gets its name.
start
----

list a quiet
{"id":"m1","market_type":"moneyline",@Leeds~TBD~0,"selections":[{"id":"1","name":"Leeds","price":"2"},{"id":"2","name":"TBD","price":"3"}]}
----

hold market=moneyline3 selection=away quiet
----

list a
{"id":"m1","market_type":"moneyline",@Hull~Leeds~0,"selections":[{"id":"2","name":"Hull","price":"3"},{"id":"1","name":"Leeds","price":"2"}]}
----
hull.leeds:moneyline3 open gen=2 from a:m1: home(suspended) 3, draw(suspended), away 2
leeds.tbd:moneyline3 removed

# And one on a market whose only source moves its line.
start
----

list a quiet
{"id":"m1","market_type":"total","line":"2.5",@Leeds~Hull~0,"selections":[{"id":"1","name":"Over","price":"2"},{"id":"2","name":"Under","price":"3"}]}
----

hold market=total@2.5
----
leeds.hull:total@2.5 suspended(operator) gen=1 from a:m1: over 2, under 3

send a
{"id":"m1","line":"3.5"}
{"id":"m1","line":"4.5"}
{"id":"m1","line":"2.5"}
----
leeds.hull:total@3.5 suspended(operator) gen=1 from a:m1: over 2, under 3
leeds.hull:total@2.5 removed
leeds.hull:total@4.5 suspended(operator) gen=1 from a:m1: over 2, under 3
leeds.hull:total@3.5 removed
leeds.hull:total@2.5 suspended(operator) gen=1 from a:m1: over 2, under 3
leeds.hull:total@4.5 removed

# A source that is taken out of an event leaves the hold behind.
list b quiet
{"id":"m1","market_type":"total","line":"2.5",@Leeds~Hull~0,"selections":[{"id":"1","name":"Over","price":"2"},{"id":"2","name":"Under","price":"3"}]}
----

unlink b quiet
----

all
----
a:m1 suspended(operator) gen=1 from itself: 1 2, 2 3
b:m1 open gen=1 from itself: 1 2, 2 3
leeds.hull:total@2.5 suspended(operator) gen=1 from a:m1: over 2, under 3
leeds.hull~2983908335:total@2.5 open gen=1 from b:m1: over 2, under 3

# The source that stands for an event's joined markets can be held by that name.
start
----

list a
{"id":"1","market_type":"team_to_win",@Leeds~Hull~0,"selections":[{"id":"yes","name":"Leeds","price":"2"}]}
{"id":"2","market_type":"team_to_win",@Leeds~Hull~0,"selections":[{"id":"yes","name":"Hull","price":"4"}]}
{"id":"3","market_type":"team_to_win",@Leeds~Hull~0,"selections":[{"id":"yes","name":"Tie","price":"3"}]}
----
leeds.hull:moneyline3 open gen=1 from a:e1: home 2, draw 3, away 4

hold market=a:e1
----
leeds.hull:moneyline3 suspended(operator) gen=1 from a:e1: home 2, draw 3, away 4

release market=a:e1
----
leeds.hull:moneyline3 open gen=1 from a:e1: home 2, draw 3, away 4

# So can each of them, and each one's selection.
hold market=a:2 selection=yes
----
leeds.hull:moneyline3 open gen=1 from a:e1: home 2, draw 3, away(suspended) 4

hold market=a:3
----
leeds.hull:moneyline3 suspended(operator) gen=1 from a:e1: home 2, draw 3, away(suspended) 4

hold feed=a:3
----
refused: no such feed: "a:3"

# A player is one across spellings, and a source may offer one side only.
start
----

list a
{"id":"p1","market_type":"player_total","stat":"shots","line":1.5,"participant":"Tomás Orell Jr.",@Leeds~Hull~0,"selections":[{"id":"o","name":"Over","price":"1.9"},{"id":"u","name":"Under","price":"1.9"}]}
{"id":"p2","market_type":"player_total","stat":"shots","line":1.5,"participant":"Tomas Orel",@Leeds~Hull~0,"selections":[{"id":"o","name":"Over","price":"1.9"},{"id":"u","name":"Under","price":"1.9"}]}
----
leeds.hull:player_total@1.5:tomas-orel:shots open gen=1 from a:p2: over 1.9, under 1.9
leeds.hull:player_total@1.5:tomas-orell:shots open gen=1 from a:p1: over 1.9, under 1.9

list b quiet
{"id":"p1","market_type":"player_total","stat":"shots","line":1.5,"participant":"Orell, Tomas",@Leeds~Hull~0,"selections":[{"id":"o","name":"Over","price":"2"}]}
----

sources
----
a:p1 in leeds.hull is leeds.hull:player_total@1.5:tomas-orell:shots: o=over u=under
a:p2 in leeds.hull is leeds.hull:player_total@1.5:tomas-orel:shots: o=over u=under
b:p1 in leeds.hull is leeds.hull:player_total@1.5:tomas-orell:shots: o=over

down a quiet
----

wait 100ms
----
! at 100 ms canonical markets moved from feed a to feed b: 1
leeds.hull:player_total@1.5:tomas-orell:shots open gen=2 from b:p1: over 2, under(suspended)

# Once a namesake is listed, the bare name could be either.
list c3
{"id":"p1","market_type":"player_total","stat":"shots","line":1.5,"participant":"Tomas Orell Sr.",@Leeds~Hull~0,"selections":[{"id":"o","name":"Over","price":"1.9"},{"id":"u","name":"Under","price":"1.9"}]}
----
! at 100 ms the market b:p1 stays by itself: several of the event's players have that name
leeds.hull:player_total@1.5:tomas-orell-jr:shots suspended(disconnected) gen=1 from a:p1: over 1.9, under 1.9
leeds.hull:player_total@1.5:tomas-orell-sr:shots open gen=1 from c3:p1: over 1.9, under 1.9
leeds.hull:player_total~45951ddbe1 open gen=1 from b:p1: o 2
leeds.hull:player_total@1.5:tomas-orell:shots removed

sources
----
a:p1 in leeds.hull is leeds.hull:player_total@1.5:tomas-orell-jr:shots: o=over u=under
a:p2 in leeds.hull is leeds.hull:player_total@1.5:tomas-orel:shots: o=over u=under
b:p1 in leeds.hull is leeds.hull:player_total~45951ddbe1: o=o
c3:p1 in leeds.hull is leeds.hull:player_total@1.5:tomas-orell-sr:shots: o=over u=under

# Goals, cards and a team's goals are three markets. One that only its name tells apart stays by itself.
start
----

list a
{"id":"cards","market_type":"total","line":2.5,"stat":"cards",@Leeds~Hull~0,"selections":[{"id":"o","name":"Over","price":"1.9"},{"id":"u","name":"Under","price":"1.9"}]}
{"id":"goals","market_type":"total","line":2.5,@Leeds~Hull~0,"selections":[{"id":"o","name":"Over","price":"1.9"},{"id":"u","name":"Under","price":"1.9"}]}
{"id":"home","market_type":"total","line":2.5,"participant":"home",@Leeds~Hull~0,"selections":[{"id":"o","name":"Over","price":"1.9"},{"id":"u","name":"Under","price":"1.9"}]}
{"id":"named","market_type":"total","line":2.5,"name":"Total cards",@Leeds~Hull~0,"selections":[{"id":"o","name":"Over","price":"1.9"},{"id":"u","name":"Under","price":"1.9"}]}
----
! at 0 ms the market a:named stays by itself: its name says "cards", and its fields do not
leeds.hull:stat_total@2.5:cards open gen=1 from a:cards: over 1.9, under 1.9
leeds.hull:team_total@2.5:home open gen=1 from a:home: over 1.9, under 1.9
leeds.hull:total@2.5 open gen=1 from a:goals: over 1.9, under 1.9
leeds.hull:total~d343496f3a open gen=1 from a:named: o 1.9, u 1.9

# A bookmaker is a source once, besides its alternate listing.
start
----

list a
{"id":"t1","market_type":"total","line":2.5,"bookmaker":"one","main":true,@Leeds~Hull~0,"selections":[{"id":"o","name":"Over","price":"1.9"},{"id":"u","name":"Under","price":"1.9"}]}
{"id":"t1alt","market_type":"total","line":2.5,"bookmaker":"one",@Leeds~Hull~0,"selections":[{"id":"o","name":"Over","price":"1.9"},{"id":"u","name":"Under","price":"1.9"}]}
{"id":"t1again","market_type":"total","line":2.5,"bookmaker":"one","main":true,@Leeds~Hull~0,"selections":[{"id":"o","name":"Over","price":"1.9"},{"id":"u","name":"Under","price":"1.9"}]}
{"id":"t2","market_type":"total","line":3.5,"bookmaker":"two","main":true,@Leeds~Hull~0,"selections":[{"id":"o","name":"Over","price":"1.9"},{"id":"u","name":"Under","price":"1.9"}]}
----
! at 0 ms the market a:t1again stays by itself: its bookmaker's a:t1 is the same bet
leeds.hull:total@2.5 open main gen=1 from a:t1: over 1.9, under 1.9
leeds.hull:total@3.5 open gen=1 from a:t2: over 1.9, under 1.9
leeds.hull:total~db91bb1c54 open gen=1 from a:t1again: o 1.9, u 1.9

sources
----
a:t1 in leeds.hull is leeds.hull:total@2.5: o=over u=under
a:t1again in leeds.hull is leeds.hull:total~db91bb1c54: o=o u=u
a:t1alt in leeds.hull is leeds.hull:total@2.5: o=over u=under
a:t2 in leeds.hull is leeds.hull:total@3.5: o=over u=under

# The main line is the one that most sources have as theirs.
list b
{"id":"t","market_type":"total","line":3.5,"main":true,@Leeds~Hull~0,"selections":[{"id":"o","name":"Over","price":"1.9"},{"id":"u","name":"Under","price":"1.9"}]}
----
leeds.hull:total@2.5 open gen=1 from a:t1: over 1.9, under 1.9
leeds.hull:total@3.5 open main gen=1 from a:t2: over 1.9, under 1.9

restart quiet
----

show
----
leeds.hull:total@2.5 suspended(restart) gen=1 from a:t1: over 1.9, under 1.9
leeds.hull:total@3.5 suspended(restart) main gen=1 from a:t2: over 1.9, under 1.9
leeds.hull:total~db91bb1c54 suspended(restart) gen=1 from a:t1again: o 1.9, u 1.9

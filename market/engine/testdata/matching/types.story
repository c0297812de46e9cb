# Markets are one only if type, line and period agree. A spread's line is the home side's.
start
----

list a quiet
{"id":"s1","market_type":"spread","line":-1.5,@Leeds United~Hull City~0,"selections":[{"id":"1","name":"Leeds United -1.5","price":"3"},{"id":"2","name":"Hull City +1.5","price":"1.4"}]}
{"id":"t1","market_type":"total","line":2.5,@Leeds United~Hull City~0,"selections":[{"id":"o","name":"Over 2.5 Goals","price":"1.9"},{"id":"u","name":"Under 2.5 Goals","price":"1.95"}]}
{"id":"t2","market_type":"total","line":2.5,"period":"first_half",@Leeds United~Hull City~0,"selections":[{"id":"o","name":"Over 2.5 Goals","price":"1.9"},{"id":"u","name":"Under 2.5 Goals","price":"1.95"}]}
{"id":"w2","market_type":"moneyline",@Leeds United~Hull City~0,"selections":[{"id":"1","name":"Leeds United","price":"1.5"},{"id":"2","name":"Hull City","price":"2.6"}]}
{"id":"y1","market_type":"yes_no","name":"Both teams to score?",@Leeds United~Hull City~0,"selections":[{"id":"y","name":"Yes","price":"1.7"},{"id":"n","name":"No","price":"2.1"}]}
{"id":"cs","market_type":"correct_score",@Leeds United~Hull City~0,"selections":[{"id":"1","name":"1-0","price":"7"}]}
{"id":"odd","market_type":"moneyline",@Leeds United~Hull City~0,"selections":[{"id":"1","name":"Whites","price":"1.5"},{"id":"2","name":"Tigers","price":"2.6"}]}
----

list b quiet
{"id":"s1","market_type":"spread","line":"+1.50",@Hull~Leeds~0,"selections":[{"id":"1","name":"Hull","price":"1.45"},{"id":"2","name":"Leeds","price":"2.9"}]}
{"id":"s2","market_type":"spread","line":-1.5,@Hull~Leeds~0,"selections":[{"id":"1","name":"Hull","price":"9"},{"id":"2","name":"Leeds","price":"1.05"}]}
{"id":"t1","market_type":"total","line":2.5,"period":"regular_time",@Hull~Leeds~0,"selections":[{"id":"o","name":"Over 2.5 Goals","price":"1.9"},{"id":"u","name":"Under 2.5 Goals","price":"1.95"}]}
{"id":"t2","market_type":"totals_h1","line":2.5,@Hull~Leeds~0,"selections":[{"id":"o","name":"Over 2.5 Goals","price":"1.9"},{"id":"u","name":"Under 2.5 Goals","price":"1.95"}]}
{"id":"t3","market_type":"total","line":2.5,"period":"including_overtime",@Hull~Leeds~0,"selections":[{"id":"o","name":"Over 2.5 Goals","price":"1.9"},{"id":"u","name":"Under 2.5 Goals","price":"1.95"}]}
{"id":"t4","market_type":"total","line":3.5,@Hull~Leeds~0,"selections":[{"id":"o","name":"Over","price":"1.9"},{"id":"u","name":"Under","price":"1.95"}]}
----

list c3 quiet
{"id":"y1","market_type":"yes_no","name":"Both Teams To Score",@Leeds~Hull~0,"selections":[{"id":"1","name":"Yes","price":"1.75"},{"id":"2","name":"No","price":"2"}]}
----

sources
----
a:cs in leeds-united.hull-city is alone: 1=
a:odd in leeds-united.hull-city is leeds-united.hull-city:moneyline~c23a3e8840: 1=1 2=2
a:s1 in leeds-united.hull-city is leeds-united.hull-city:spread@-1.5: 1=home 2=away
a:t1 in leeds-united.hull-city is leeds-united.hull-city:total@2.5: o=over u=under
a:t2 in leeds-united.hull-city is leeds-united.hull-city:total@2.5:first_half: o=over u=under
a:w2 in leeds-united.hull-city is leeds-united.hull-city:moneyline2: 1=home 2=away
a:y1 in leeds-united.hull-city is leeds-united.hull-city:yes_no.both-teams-to-score~f7b1609337: y=yes n=no
b:s1 in leeds-united.hull-city is leeds-united.hull-city:spread@-1.5: 1=away 2=home
b:s2 in leeds-united.hull-city is leeds-united.hull-city:spread@1.5: 1=away 2=home
b:t1 in leeds-united.hull-city is leeds-united.hull-city:total@2.5: o=over u=under
b:t2 in leeds-united.hull-city is leeds-united.hull-city:total@2.5:first_half: o=over u=under
b:t3 in leeds-united.hull-city is leeds-united.hull-city:total@2.5:including_overtime: o=over u=under
b:t4 in leeds-united.hull-city is leeds-united.hull-city:total@3.5: o=over u=under
c3:y1 in leeds-united.hull-city is leeds-united.hull-city:yes_no.both-teams-to-score~f7b1609337: 1=yes 2=no

# A source whose line moves leaves one market for another.
send a
{"id":"t1","line":3.5,"selections":[{"id":"o","name":"Over 3.5 Goals"},{"id":"u","name":"Under 3.5 Goals"}]}
----
! at 0 ms canonical markets moved from feed a to feed b: 1
! at 0 ms canonical markets moved from feed b to feed a: 1
leeds-united.hull-city:total@2.5 open gen=2 from b:t1: over 1.9, under 1.95
leeds-united.hull-city:total@3.5 open gen=2 from a:t1: over 1.9, under 1.95

# One market for each team makes one moneyline, which opens when it is whole.
start
----

list a
{"id":"LEE","market_type":"team_to_win",@Leeds United~Hull City~0,"selections":[{"id":"yes","name":"Leeds United","price":"2"},{"id":"no","name":"No","price":"1.9"}]}
{"id":"HUL","market_type":"team_to_win",@Leeds United~Hull City~0,"selections":[{"id":"yes","name":"Hull City","price":"4"},{"id":"no","name":"No","price":"1.3"}]}
----
leeds-united.hull-city:moneyline3 suspended(provider) gen=1 from a:e1: home 2, draw(suspended), away 4

send a
{"id":"TIE","market_type":"team_to_win",@Leeds United~Hull City~0,"selections":[{"id":"yes","name":"Tie","price":"3.8"},{"id":"no","name":"No","price":"1.3"}]}
{"id":"HUL","selections":[{"id":"yes","price":"4.2"}]}
{"id":"TIE","status":"suspended"}
{"id":"TIE","status":"open"}
----
leeds-united.hull-city:moneyline3 open gen=1 from a:e1: home 2, draw 3.8, away 4
leeds-united.hull-city:moneyline3 open gen=1 from a:e1: home 2, draw 3.8, away 4.2
leeds-united.hull-city:moneyline3 suspended(provider) gen=1 from a:e1: home 2, draw 3.8, away 4.2
leeds-united.hull-city:moneyline3 open gen=1 from a:e1: home 2, draw 3.8, away 4.2

list b quiet
{"id":"x9","market_type":"moneyline",@Hull~Leeds Utd~5,"selections":[{"id":"p","name":"Hull","price":"3.2"},{"id":"q","name":"Draw","price":"4.2"},{"id":"r","name":"Leeds Utd","price":"2.2"}]}
----

sources
----
a:HUL in leeds-united.hull-city is leeds-united.hull-city:moneyline3: yes=away no=
a:LEE in leeds-united.hull-city is leeds-united.hull-city:moneyline3: yes=home no=
a:TIE in leeds-united.hull-city is leeds-united.hull-city:moneyline3: yes=draw no=
b:x9 in leeds-united.hull-city is leeds-united.hull-city:moneyline3: p=away q=draw r=home

down a
----
leeds-united.hull-city:moneyline3 suspended(disconnected) gen=1 from a:e1: home 2, draw 3.8, away 4.2

wait 100ms
----
! at 100 ms canonical markets moved from feed a to feed b: 1
leeds-united.hull-city:moneyline3 open gen=2 from b:x9: home 2.2, draw 4.2, away 3.2

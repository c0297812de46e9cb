# Races match by venue, time and runners. A meeting's races are events of their own.
start
----

list a
{"id":"w","market_type":"outright","name":"Win","event":{"id":"day","sport":"horse_racing","name":"Ashcombe 25th Dec","race":"1","venue":"Ashcombe","start":1798200000000},"selections":[{"id":"r1","name":"1. Jacks Dream","price":"2"},{"id":"r2","name":"2. Blue Heron","price":"3"},{"id":"r3","name":"3. Mr Tam","price":"5"}]}
{"id":"w2","market_type":"outright","name":"Win","event":{"id":"day","sport":"horse_racing","name":"Ashcombe 25th Dec","race":"2","venue":"Ashcombe","start":1798202100000},"selections":[{"id":"r1","name":"1. Red Kite","price":"1.5"},{"id":"r2","name":"2. Moss Side","price":"2.6"}]}
----
c:main:horse-racing.ashcombe-25th-dec:outright open gen=1 from a:w: jacks-dream 2, blue-heron 3, mr-tam 5
c:main:horse-racing.ashcombe-25th-dec.20261225T1235:outright open gen=1 from a:w2: red-kite 1.5, moss-side 2.6

list b quiet
{"id":"w","market_type":"outright","name":"Win","event":{"id":"r1","sport":"horse_racing","name":"12:00 Ashcombe","venue":"Ashcombe","start":1798200000000},"selections":[{"id":"r1","name":"Mr. Tam (FR)","price":"5.5"},{"id":"r2","name":"Jack's Dream (IRE)","price":"2.1"},{"id":"r3","name":"Blue Heron","price":"2.9"}]}
----

sources
----
a:w in c:main:horse-racing.ashcombe-25th-dec is c:main:horse-racing.ashcombe-25th-dec:outright: r1=jacks-dream r2=blue-heron r3=mr-tam
a:w2 in c:main:horse-racing.ashcombe-25th-dec.20261225T1235 is c:main:horse-racing.ashcombe-25th-dec.20261225T1235:outright: r1=red-kite r2=moss-side
b:w in c:main:horse-racing.ashcombe-25th-dec is c:main:horse-racing.ashcombe-25th-dec:outright: r1=mr-tam r2=jacks-dream r3=blue-heron

# A hold on the meeting covers its races.
hold event=a:day
----
c:main:horse-racing.ashcombe-25th-dec:outright suspended(operator) gen=1 from a:w: jacks-dream 2, blue-heron 3, mr-tam 5
c:main:horse-racing.ashcombe-25th-dec.20261225T1235:outright suspended(operator) gen=1 from a:w2: red-kite 1.5, moss-side 2.6

release event=a:day
----
c:main:horse-racing.ashcombe-25th-dec:outright open gen=1 from a:w: jacks-dream 2, blue-heron 3, mr-tam 5
c:main:horse-racing.ashcombe-25th-dec.20261225T1235:outright open gen=1 from a:w2: red-kite 1.5, moss-side 2.6

# A venue's yes or no on each runner is one source of a future.
start
----

list a
{"id":"bos","market_type":"runner_to_win","participant":"Boston","event":{"id":"cup","sport":"basketball","league":"Pro Basketball","name":"2027 Pro Basketball Champion"},"selections":[{"id":"yes","name":"Yes","price":"3"},{"id":"no","name":"No","price":"1.4"}]}
{"id":"den","market_type":"runner_to_win","participant":"Denver","event":{"id":"cup","sport":"basketball","league":"Pro Basketball","name":"2027 Pro Basketball Champion"},"selections":[{"id":"yes","name":"Yes","price":"3.2"},{"id":"no","name":"No","price":"1.4"}]}
----
c:main:basketball.2027-pro-basketball-champion:outright open gen=1 from a:cup: boston-celtics 3, denver-nuggets 3.2

list b
{"id":"f","market_type":"outright","event":{"id":"e1","sport":"basketball","league":"NBA","name":"NBA Championship Winner"},"selections":[{"id":"1","name":"Utah Jazz","price":"9"},{"id":"2","name":"Boston Celtics","price":"2.9"},{"id":"3","name":"Denver Nuggets","price":"3.1"}]}
----
c:main:basketball.2027-pro-basketball-champion:outright open gen=1 from a:cup: boston-celtics 3, denver-nuggets 3.2, utah-jazz(suspended)

sources
----
a:bos in c:main:basketball.2027-pro-basketball-champion is c:main:basketball.2027-pro-basketball-champion:outright: yes=boston-celtics no=
a:den in c:main:basketball.2027-pro-basketball-champion is c:main:basketball.2027-pro-basketball-champion:outright: yes=denver-nuggets no=
b:f in c:main:basketball.2027-pro-basketball-champion is c:main:basketball.2027-pro-basketball-champion:outright: 1=utah-jazz 2=boston-celtics 3=denver-nuggets

down a quiet
----

wait 100ms
----
! at 100 ms canonical markets moved from feed a to feed b: 1
c:main:basketball.2027-pro-basketball-champion:outright open gen=2 from b:f: boston-celtics 2.9, denver-nuggets 3.1, utah-jazz 9

# Only a person can say that two wordings are one question.
start
----

list a quiet
{"id":"q","market_type":"yes_no","name":"Will the bridge open by June?","event":{"id":"e1","sport":"politics","name":"Harbour bridge"},"selections":[{"id":"y","name":"Yes","price":"1.5"},{"id":"n","name":"No","price":"2.8"}]}
----

list b quiet
{"id":"q","market_type":"yes_no","name":"Bridge open before July?","event":{"id":"e1","sport":"politics","name":"Crossing"},"selections":[{"id":"y","name":"Yes","price":"1.5"},{"id":"n","name":"No","price":"2.8"}]}
----

join b:q a:q
----
c:main:politics.crossing:yes_no.bridge-open-before-july~bd18dd73b7 removed

restart quiet
----

sources
----
a:q in c:main:politics.harbour-bridge is c:main:politics.harbour-bridge:yes_no.will-the-bridge-open-by-june~ded8dd04de: y=yes n=no
b:q in c:main:politics.harbour-bridge is c:main:politics.harbour-bridge:yes_no.will-the-bridge-open-by-june~ded8dd04de: y=yes n=no

undo b:q
----
c:main:politics.crossing:yes_no.bridge-open-before-july~bd18dd73b7 suspended(restart) gen=1 from b:q: yes 1.5, no 2.8

sources
----
a:q in c:main:politics.harbour-bridge is c:main:politics.harbour-bridge:yes_no.will-the-bridge-open-by-june~ded8dd04de: y=yes n=no
b:q in c:main:politics.crossing is c:main:politics.crossing:yes_no.bridge-open-before-july~bd18dd73b7: y=yes n=no

# An exchange has a season's title in play, and the other sources go on pricing it.
start
----

list a quiet
{"id":"f","market_type":"outright","event":{"id":"e1","sport":"motor_sport","name":"2027 Drivers Champion"},"selections":[{"id":"1","name":"Ann Roth","price":"1.9"},{"id":"2","name":"Bo Ito","price":"1.9"}]}
----

list b quiet
{"id":"f","market_type":"outright","in_play":true,"event":{"id":"e1","sport":"motor_sport","name":"2027 Drivers Champion"},"selections":[{"id":"1","name":"Ann Roth","price":"1.9"},{"id":"2","name":"Bo Ito","price":"1.9"}]}
----

wait 100ms quiet
----

show
----
c:main:motor-sport.2027-drivers-champion:outright open gen=1 from a:f: ann-roth 1.9, bo-ito 1.9

# A contest that starts at a set time leaves a pre-match source behind, as a game does.
start
----

list a quiet
{"id":"f","market_type":"outright","event":{"id":"e1","sport":"motor_sport","name":"Harbour Grand Prix Winner","start":1798200000000},"selections":[{"id":"1","name":"Ann Roth","price":"1.9"},{"id":"2","name":"Bo Ito","price":"1.9"}]}
----

list b quiet
{"id":"f","market_type":"outright","in_play":true,"event":{"id":"e1","sport":"motor_sport","name":"Harbour Grand Prix Winner","start":1798200000000},"selections":[{"id":"1","name":"Ann Roth","price":"1.9"},{"id":"2","name":"Bo Ito","price":"1.9"}]}
----

wait 100ms quiet
----

show
----
c:main:motor-sport.harbour-grand-prix-winner:outright open in-play gen=2 from b:f: ann-roth 1.9, bo-ito 1.9

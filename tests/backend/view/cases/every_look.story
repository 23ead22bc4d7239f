graph inn:main

== door
Keeper: "A room, or a game?"
choice "Well?"
  * "A room" -> room if coins >= 3 else disable "Too poor"
  * "A game" -> dice once
  * "Neither" -> street#corner

== dice
optional pex:callstatic Debug Trace ::NoneVar "rolling"
-> won weight 1
-> door weight 3

== won
set coins += 3
-> door if coins < 9
-> room if coins == 9
-> cellar#stairs

== room
pex:iadd ::rent_var ::rent_var 1
end

== attic
"Nobody comes here."

graph inn:street

== corner
"Rain."

# Nothing here deserves a warning.
graph t:init
== start
set debug = false, coins = 0, brave = false, mode = "easy"

graph t:main
== start
quiz:ask result=answer
pex:callstatic Game GetLevel $level
toggle brave
-> setup if not started
-> split
== setup
set started = true, asked = 0
-> split
== split
set coins += 1
choice
  * "Rich" -> moods if coins >= 3
  * "Poor" -> moods if coins <= 2
== moods
choice
  * "Bold" -> hub if brave
  * "Shy" -> hub if brave == false
== hub
choice
  * "Who?" -> asked once
  * "Why?" -> asked once
  * "Enough" -> gate if asked >= 2
== asked
set asked += 1
-> hub
== gate
-> shop if coins > 5
-> roll if debug or answer == "yes" or level > 3 or mode == "hard"
-> side#middle
== shop
choice
  * "Buy" -> last if coins > 5
== roll
-> last if brave weight 2
-> gate if not brave
== last
choice
  * "Again" -> last once
  * "Stay" continue
"The lines after continue run, and then the node's own edge is taken."
-> bye
== bye
choice
  * "Wave" -> side#start once
  * "Nod" -> side#start once
end

graph side
== start
== middle

graph t:init
== start
set gold = 0, Gold = 1, `a-b` = true, a_b = "x", 雨 = 1, 雪 = 0.5, mixed = 1, mixed = "one", other:far = 2

graph t:main
== start
"Hello."
-> hub
== hub
choice
  * "雨" -> hub once
  * "雪" -> hub once
  * "Leave" -> out#a

graph t:out
== a
"Goodbye."

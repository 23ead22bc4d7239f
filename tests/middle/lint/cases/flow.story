graph t:main
== start
set n = 1
choice
  * "a" -> order
  * "b" -> ended
  * "c" -> other#nowhere
  * "d" -> elsewhere#start
  * "e" -> into_trap
  * "f" -> spin
  * "g" -> order if n > 2 and n < 1
== order
-> ended if n > 1
-> ended if n > 5
-> ended if not not n == 0
-> ended
-> start
== ended
end
"Too late"
-> start
== orphan
== into_trap
-> ping
== ping
-> pong
== pong
-> ping
== spin
label again
wait 10
jump again
graph other
== start
graph other
== start

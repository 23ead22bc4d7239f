graph papyrus:door.run

== start
-> loop

== loop
-> do if door.run.n > 0
-> do-2

== do
pex:iadd $door.total $door.total $door.run.n type=Int
set door.run.n -= 1
-> loop

== do-2
optional pex:assign $door.run.result $door.total type=Int
end

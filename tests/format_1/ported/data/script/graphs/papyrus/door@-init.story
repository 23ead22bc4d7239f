graph papyrus:door@-init

== start
set door.run.n = 0, door.total = 0
-> init#after-door

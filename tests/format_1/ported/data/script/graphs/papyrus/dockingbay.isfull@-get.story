graph papyrus:dockingbay.isfull@-get

== start
optional pex:lock-guards BerthGuard line=8
-> do-9 if dockingbay.freeberths == 0
-> do-9-2

== do-9
set dockingbay.isfull@-get.temp0 = true
-> if-9

== do-9-2
set dockingbay.isfull@-get.temp0 = false
-> if-9

== if-9
optional pex:unlock-guards BerthGuard line=9
-> do-9-3 if dockingbay.isfull@-get.temp0
-> do-9-4

== do-9-3
set dockingbay.isfull@-get.result = true
-> end

== do-9-4
set dockingbay.isfull@-get.result = false
-> end

== end
end

graph papyrus:dockingbay.requestberth

== start
set dockingbay.requestberth.granted = false
optional pex:try-lock-guards $game.guard.berthguard BerthGuard type=Bool line=16
-> if-17 if game.guard.berthguard
-> do-22

== if-17
-> do-18 if dockingbay.freeberths > 0
-> if-21

== do-18
set dockingbay.freeberths -= 1, dockingbay.requestberth.granted = true
-> if-21

== if-21
optional pex:unlock-guards BerthGuard line=21
-> do-24 if dockingbay.requestberth.granted
-> do-24-2

== do-24
set dockingbay.requestberth.result = true
-> end

== do-24-2
set dockingbay.requestberth.result = false
-> end

== end
end

== do-22
"The tower is busy." label=Notification
set dockingbay.requestberth.result = false
end

graph papyrus:dockingbay.depart

== start
optional pex:lock-guards BerthGuard line=28
set dockingbay.freeberths += 1
optional pex:unlock-guards BerthGuard line=30
end

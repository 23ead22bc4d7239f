graph papyrus:dockingbay@-init

== start
set dockingbay.freeberths = 2, game.guard.berthguard = false
-> init#after-dockingbay

graph papyrus:supplylocker@-init

== start
set game.akactionref.is.actor = false, game.rations.findstruct.item.akitem.0 = 0, game.rations.getelement.index.get.stock = 0, supplylocker.onactivate.polled.index.lt.rations.length = false
-> init#after-supplylocker

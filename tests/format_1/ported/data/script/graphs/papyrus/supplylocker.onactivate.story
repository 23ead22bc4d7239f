graph papyrus:supplylocker.onactivate

== start
optional pex:is $game.akactionref.is.actor akActionRef Actor type=Bool line=18
-> end if game.akactionref.is.actor == false
-> do-21

== do-21
set supplylocker.onactivate.index = 0
-> loop-22

== loop-22
optional pex:array-length ::answer_2 ::Rations_var type=Int line=22
set supplylocker.onactivate.polled.index.lt.rations.length = false
optional pex:cmp-lt $supplylocker.onactivate.polled.index.lt.rations.length $supplylocker.onactivate.index ::answer_2 type=Bool line=22
-> if-24 if supplylocker.onactivate.polled.index.lt.rations.length
-> do-31

== if-24
optional pex:array-getelement entry ::Rations_var $supplylocker.onactivate.index type=SupplyLocker#Ration line=23
optional pex:struct-get $game.rations.getelement.index.get.stock entry Stock type=Int line=24
-> do-25 if game.rations.getelement.index.get.stock > 0
-> do-29

== do-25
optional pex:isub ::temp1 $game.rations.getelement.index.get.stock 1 type=Int line=25
optional pex:struct-set entry Stock ::temp1 line=25
optional pex:struct-get ::temp4 entry Item type=Form line=26
optional pex:callmethod AddItem akActionRef ::NoneVar ::temp4 1 false type=None line=26
end

== do-29
set supplylocker.onactivate.index += 1
-> loop-22

== do-31
@message.emptymessage.text label=Show
-> end

== end
end

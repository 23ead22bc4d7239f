graph papyrus:supplylocker.stockof

== start
optional pex:array-findstruct ::Rations_var $game.rations.findstruct.item.akitem.0 "Item" akItem 0 type=Int line=35
-> do-37 if game.rations.findstruct.item.akitem.0 < 0
-> do-39

== do-37
set supplylocker.stockof.result = 0
end

== do-39
optional pex:array-getelement ::temp7 ::Rations_var $game.rations.findstruct.item.akitem.0 type=SupplyLocker#Ration line=39
optional pex:struct-get $supplylocker.stockof.result ::temp7 Stock type=Int line=39
end

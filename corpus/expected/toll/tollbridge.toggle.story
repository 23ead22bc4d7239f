graph toll:tollbridge.toggle

== start
pex:callmethod Show question $tollbridge.toggle.temp19 0.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0 type=Int line=76
-> do-78 if tollbridge.toggle.temp19 == 0
-> do-80 if tollbridge.toggle.temp19 == 1
-> end

== do-78
pex:callmethod SetValueInt setting ::NoneVar 1 type=None line=78
-> end

== do-80
pex:callmethod SetValueInt setting ::NoneVar 0 type=None line=80
-> end

== end
end

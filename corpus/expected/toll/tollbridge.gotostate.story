graph toll:tollbridge.gotostate

== start
pex:assign $tollbridge.state $tollbridge.gotostate.newstate type=String
end

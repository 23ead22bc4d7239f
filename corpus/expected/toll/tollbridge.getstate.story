graph toll:tollbridge.getstate

== start
optional pex:assign $tollbridge.getstate.result $tollbridge.state type=String
end

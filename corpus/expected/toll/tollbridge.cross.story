graph toll:tollbridge.cross

== start
set tollbridge.crossings += 1
-> do-87 if global.tollringsbell == 1
-> do-89

== do-87
"A bell rings across the water." label=Notification
-> do-89

== do-89
"The gate swings open." label=MessageBox
set stage.tollbridgequest = 20
-> GotoState~1/start

== GotoState~1/start
set tollbridge.state = "Open"
end

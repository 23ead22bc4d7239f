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
jump stage-20 if stage.tollbridgequest >= 20
set stage.tollbridgequest = 20
label stage-20
set stage.tollbridgequest.done.20 = true
-> GotoState~1/start

== GotoState~1/start
set tollbridge.state = "Open"
end

graph toll:tollbridge.approach

== start
-> tollbridge.approach@open#start if tollbridge.state == "Open"
-> loop-18

== loop-18
set tollbridge.approach.polled.gate.is3dloaded = true
optional pex:callmethod Is3DLoaded ::Gate_var $tollbridge.approach.polled.gate.is3dloaded type=Bool line=18
-> do-19 if tollbridge.approach.polled.gate.is3dloaded == false
-> do-22 if stage.tollbridgequest < 10
-> tollbridge.showgatemenu#start

== do-19
wait 500 label=Wait
-> loop-18

== do-22
"A keeper steps out of the toll house." label=MessageBox
jump stage-10 if stage.tollbridgequest >= 10
set stage.tollbridgequest = 10
label stage-10
set stage.tollbridgequest.done.10 = true
-> tollbridge.showgatemenu#start

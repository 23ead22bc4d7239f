graph toll:tollbridge@-init

== start
set game.getplayer.getitemcount.gold = 0, global.tollhashaggled = 0, global.tolllightslantern = 0, global.tollringsbell = 1, stage.tollbridgequest = 0, stage.tollbridgequest.done.10 = false, stage.tollbridgequest.done.20 = false, tollbridge.approach.polled.gate.is3dloaded = false, tollbridge.crossings = 0, tollbridge.gotostate.newstate = "", tollbridge.state = ""
-> init#after-tollbridge

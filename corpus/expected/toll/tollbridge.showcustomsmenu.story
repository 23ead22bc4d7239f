graph toll:tollbridge.showcustomsmenu

== start
choice "We keep two customs here." label=Show
  * "The bell" -> Toggle~1/start
  * "The lantern" -> Toggle~2/start
  * "Back" -> tollbridge.showgatemenu#start

== Toggle~1/start
choice "A bell can mark your crossing." label=Show-2
  * "Ring it" -> Toggle~1/ring-it if global.tollringsbell == 0
  * "Keep it still" -> Toggle~1/keep-it-still if global.tollringsbell == 1
  * "Never mind" -> do-68

== Toggle~1/ring-it
set global.tollringsbell = 1
-> do-68

== Toggle~1/keep-it-still
set global.tollringsbell = 0
-> do-68

== Toggle~2/start
choice "A lantern can light it." label=Show-3
  * "Light it" -> Toggle~2/light-it if global.tolllightslantern == 0
  * "Put it out" -> Toggle~2/put-it-out if global.tolllightslantern == 1
  * "Never mind" -> do-68

== Toggle~2/light-it
set global.tolllightslantern = 1
-> do-68

== Toggle~2/put-it-out
set global.tolllightslantern = 0
-> do-68

== do-68
-> tollbridge.showcustomsmenu#start

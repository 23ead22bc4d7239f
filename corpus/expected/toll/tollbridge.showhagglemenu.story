graph toll:tollbridge.showhagglemenu

== start
choice "The keeper folds his arms." label=Show
  * "Tell a sad story" -> tell-a-sad-story
  * "Back" -> tollbridge.showgatemenu#start

== tell-a-sad-story
set global.tollhashaggled = 1
-> do-53 weight 40
-> do-57 weight 60

== do-53
"The keeper wipes away a tear." label=MessageBox
-> tollbridge.cross#start

== do-57
"The keeper has heard that one before." label=MessageBox-2
-> tollbridge.showgatemenu#start

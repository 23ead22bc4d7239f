# The game's loop. A play starts here.
graph lantern:main
var can.read-the-journal = false
var can.talk-to-hedda = false
var can.talk-to-orm = false

== start
call pages#stage-10 if quest.pages.running
-> hub

== hub
call scenes
call what-is-open
choice "What now?"
  * "Talk to Hedda" if can.talk-to-hedda
    call talk#hedda
  * "Talk to Orm" if can.talk-to-orm
    call talk#orm
  * "Go to the barrow" if quest.pages.running and stage.lanternpages == 20
    call pages#enter-barrow
  * "Use the lantern" if quest.pages.running and stage.lanternpages == 50
    call pages#use-lamp
  * "Read the journal" if can.read-the-journal
    call journal#journal
  * "Stop"
    end
-> hub

== scenes
call pages#scene-quarrel if scene.quarrel and quest.pages.running
call pages#scene-downhill if scene.downhill and quest.pages.running
call pages#scene-bedtime if scene.bedtime and quest.pages.running
return

== what-is-open
set can.talk-to-hedda = quest.pages.running and (stage.lanternpages == 10 or stage.lanternpages == 50 or stage.lanternpages == 20)
set can.talk-to-orm = quest.pages.running and (stage.lanternpages == 30 or stage.lanternpages == 50) and not disabled.orm
set can.read-the-journal = quest.pages.running and not quest.pages.completed and journal.pages != ""
return

# The game's loop. A play starts here.
graph lantern:main
var can.read-journal = false
var can.talk-to-hedda = false
var can.talk-to-orm = false

== start
call opening
-> hub

== opening
call ages#begin
return

== hub
call scenes
call what-is-open
choice "What now?"
  * "Talk to Hedda" if can.talk-to-hedda
    call talk#hedda
  * "Talk to Orm" if can.talk-to-orm
    call talk#orm
  * "Go to the barrow" if quest.ages.running and stage.lanternpages == 20
    call ages#enter-barrow
  * "Use the lantern" if quest.ages.running and stage.lanternpages == 50
    call ages#use-lamp
  * "Read the journal" if can.read-journal
    call journal#journal
  * "Stop"
    end
-> hub

== scenes
call ages#scene-quarrel if scene.quarrel and quest.ages.running
call ages#scene-downhill if scene.downhill and quest.ages.running
call ages#scene-bedtime if scene.bedtime and quest.ages.running
return

== what-is-open
set can.talk-to-hedda = quest.ages.running and (stage.lanternpages == 10 or stage.lanternpages == 50 or stage.lanternpages == 20)
set can.talk-to-orm = quest.ages.running and (stage.lanternpages == 30 or stage.lanternpages == 50) and not disabled.orm
set can.read-journal = quest.ages.running and not quest.ages.completed and (journal.ages == "10" or journal.ages == "20" or journal.ages == "30" or journal.ages == "50" or journal.ages == "100" or journal.ages == "110" or objective.ages.10 == "open" or objective.ages.20 == "open" or objective.ages.30 == "open" or objective.ages.50 == "open")
return

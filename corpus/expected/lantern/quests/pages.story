# Eleven Pages
graph lantern:pages
var disabled.orm = true
var journal.pages = ""
var objective.pages.10 = ""
var objective.pages.20 = ""
var objective.pages.30 = ""
var objective.pages.50 = ""
var quest.pages.completed = false
var quest.pages.running = true
var said.since-the-spring-its-done = false
var said.the-jarl-is-indisposed = false
var scene.bedtime = false
var scene.downhill = false
var scene.quarrel = false
var stage.lanternpages = 0
var stage.lanternpages.done.10 = false
var stage.lanternpages.done.20 = false
var stage.lanternpages.done.30 = false
var stage.lanternpages.done.40 = false
var stage.lanternpages.done.50 = false
var stage.lanternpages.done.100 = false
var stage.lanternpages.done.110 = false

== stage-10
return if stage.lanternpages.done.10
set stage.lanternpages = 10 if stage.lanternpages < 10
set stage.lanternpages.done.10 = true, journal.pages = "10"
Journal: "I have reached Nether Wick after dark. There is more of it than I expected."
if objective.pages.10 == ""
  set objective.pages.10 = "open"
  Objective: "Ask the lamplighter about the dark"
return

== stage-20
return if stage.lanternpages.done.20
set stage.lanternpages = 20 if stage.lanternpages < 20
set stage.lanternpages.done.20 = true, journal.pages = "20"
Journal: "The village lantern has gone up to the barrow, apparently on foot."
set objective.pages.10 = "done"
if objective.pages.20 == ""
  set objective.pages.20 = "open"
  Objective: "Follow the footprints"
return

== stage-30
return if stage.lanternpages.done.30
set stage.lanternpages = 30 if stage.lanternpages < 30
set stage.lanternpages.done.30 = true, journal.pages = "30"
Journal: "I have found the lantern. A dead man is reading by it."
set objective.pages.20 = "done", disabled.orm = false
if objective.pages.30 == ""
  set objective.pages.30 = "open"
  Objective: "Ask for the lantern back"
return

== stage-40
return if stage.lanternpages.done.40
set stage.lanternpages = 40 if stage.lanternpages < 40
set stage.lanternpages.done.40 = true, objective.pages.30 = "done", scene.quarrel = true
return

== stage-50
return if stage.lanternpages.done.50
set stage.lanternpages = 50 if stage.lanternpages < 50
set stage.lanternpages.done.50 = true, journal.pages = "50"
Journal: "One lantern, two claims. I seem to be the only one here who is not family."
if objective.pages.50 == ""
  set objective.pages.50 = "open"
  Objective: "Decide who gets the lantern"
return

== stage-100
return if stage.lanternpages.done.100
set stage.lanternpages = 100 if stage.lanternpages < 100
set stage.lanternpages.done.100 = true, journal.pages = "100"
Journal: "Nether Wick has its light back, and a dead man on the bench beneath it. He is on page one."
if not quest.pages.completed
  set quest.pages.completed = true
  "Quest completed: Eleven Pages"
set objective.pages.50 = "done"
call stop if quest.pages.running
return

== stage-110
return if stage.lanternpages.done.110
set stage.lanternpages = 110, stage.lanternpages.done.110 = true, journal.pages = "110"
Journal: "I left them the lantern and the eleven pages. On the way down I found the ditch again."
if not quest.pages.completed
  set quest.pages.completed = true
  "Quest completed: Eleven Pages"
set objective.pages.50 = "done"
call stop if quest.pages.running
return

== stop
set quest.pages.running = false, scene.quarrel = false, scene.downhill = false, scene.bedtime = false
return

== enter-barrow
"Somewhere under the hill, a page turns."
call stage-30
return

== use-lamp
choice "The handle is warm. Two people are carefully not looking at you."
  * "Carry it down to the village"
    set scene.downhill = true
  * "Leave it where it is"
    set scene.bedtime = true
  * "Think about it"
return

== hello-hedda
if stage.lanternpages == 10
  Hedda: "Mind the ditch. No, the other... well. You've found it."
else
  Hedda: "Up the hill. It's the only grave with a light on."
return

== why-is-it-so-dark
Hedda: "We have one lantern, and for three nights somebody else has had it."
Hedda: "Thirty years a lamplighter. Now I'm a woman with a pole."
choice
  * "Who would steal a lantern?"
    Hedda: "The footprints go up to the barrow. They also start there."
    choice
      * "Is there a reward?" -> is-there-a-reward
      * "I'll fetch it." -> ill-fetch-it
  * "Is there a reward?" -> is-there-a-reward
  * "I'll fetch it." -> ill-fetch-it

== is-there-a-reward
Hedda: "You'd be able to see where you were going."
choice
  * "I'll fetch it." -> ill-fetch-it

== ill-fetch-it
Hedda: "Good. If anyone in there talks to you, don't encourage him."
call stage-20
set talking = false
return

== do-you-know-how-the-book-ends
Hedda: "The cook. I looked, at the funeral."
Hedda: "If you tell him, there's room in here for two."
return

== hello-orm
if stage.lanternpages == 30
  Orm: "Shut the door. You're making the words jump."
else
  Orm: "Take your time. I have found there's plenty."
return

== arent-you-dead
set said.since-the-spring-its-done = true
Orm: "Since the spring. It's done wonders for my reading."
return

== what-are-you-reading
set said.the-jarl-is-indisposed = true
Orm: "The Jarl Is Indisposed. Somebody has poisoned him, and I died with eleven pages to go."
Orm: "My wife buried it with me, which was thoughtful. She did not bury a candle."
return

== the-village-wants-its-lantern
Orm: "Take it up with my wife. That's her on the path. I know the pole."
call stage-40
set talking = false
return

== scene-quarrel
Orm: "Hedda. You look well."
Hedda: "I look like everybody else, Orm. It's pitch dark."
Orm: "I only had eleven pages left."
Hedda: "Eleven pages, in three nights?"
Orm: "I keep going back to the beginning."
Hedda: "Whatever for?"
Orm: "Once it's finished, I've no reason to be up."
Hedda: "You might have come to the house."
Orm: "I did. You'd moved my chair. It looked better there."
set scene.quarrel = false
call stage-50
return

== scene-downhill
Orm: "Quite right. I expect it was the steward."
Hedda: "There's a bench under the lamp post, you old fool. Bring the book."
Orm: "People will stare."
Hedda: "They'll be able to."
set scene.downhill = false
call stage-100
return

== scene-bedtime
Hedda: "Move up, then. And do the voices."
Orm: "What about the village?"
Hedda: "The village knows where the ditch is."
Orm: "From where I left off?"
Hedda: "No. From the beginning."
set scene.bedtime = false
call stage-110
return

# What the hub shows as the journal.
graph lantern:journal

== journal
return if not quest.ages.running or quest.ages.completed
Eleven Pages: "I have reached Nether Wick after dark. There is more of it than I expected." if journal.ages == "10"
Eleven Pages: "The village lantern has gone up to the barrow, apparently on foot." if journal.ages == "20"
Eleven Pages: "I have found the lantern. A dead man is reading by it." if journal.ages == "30"
Eleven Pages: "One lantern, two claims. I seem to be the only one here who is not family." if journal.ages == "50"
Eleven Pages: "Nether Wick has its light back, and a dead man on the bench beneath it. He is on page one." if journal.ages == "100"
Eleven Pages: "I left them the lantern and the eleven pages. On the way down I found the ditch again." if journal.ages == "110"
Objective: "Ask the lamplighter about the dark" if objective.ages.10 == "open"
Objective: "Follow the footprints" if objective.ages.20 == "open"
Objective: "Ask for the lantern back" if objective.ages.30 == "open"
Objective: "Decide who gets the lantern" if objective.ages.50 == "open"
return

# What the hub shows as the journal.
graph lantern:journal

== journal
return if not quest.pages.running or quest.pages.completed
Eleven Pages: "I have reached Nether Wick after dark. There is more of it than I expected." if journal.pages == "10"
Eleven Pages: "The village lantern has gone up to the barrow, apparently on foot." if journal.pages == "20"
Eleven Pages: "I have found the lantern. A dead man is reading by it." if journal.pages == "30"
Eleven Pages: "One lantern, two claims. I seem to be the only one here who is not family." if journal.pages == "50"
Objective: "Ask the lamplighter about the dark" if objective.pages.10 == "open"
Objective: "Follow the footprints" if objective.pages.20 == "open"
Objective: "Ask for the lantern back" if objective.pages.30 == "open"
Objective: "Decide who gets the lantern" if objective.pages.50 == "open"
return

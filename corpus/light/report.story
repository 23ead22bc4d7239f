graph light:report

== form
bg bg/form.svg ms=600
"Form 12 has a box marked CAUSE. It is two inches long."
choice "You uncap the pen."
  * "\"The keeper is unfit.\"" -> keeper if knows_blind else disable "You have nothing against her"
  * "\"The owner sank her.\"" -> owner if knows_oil and knows_seller and knows_cargo else disable "You would need the how, the who and the why"
  * "\"Act of God.\"" -> god

== keeper
"It is true, and it fits the box."
"The Mutual pays Mr Crane, and recovers the money from the Lighthouse Board. The Board sends a young man with excellent eyes."
if knows_oil
  "You leave out the can with the blue seal. There was no room. You find yourself explaining this, over the years, to people who have not asked."
"Odile Marsh goes to a sister inland. You hear that she has asked for the bed by the window, and that she wakes at dusk."
[danger "The pen has ended twelve careers."]
end

== owner
"You write small, and go on round the edge: the watered oil, who sent it, the turnips."
"Mr Crane is arrested in his mourning, which saves time."
if knows_blind
  choice "There is one more box. IS THE KEEPER COMPETENT?"
    * "\"The light is well kept.\""
      "You read it over twice. There is not a false word in it."
    * "\"Recommend one assistant, aged twelve, paid.\"" if visits(girl#)
      "The Board, which does not read to the ends of things, approves."
"From the stern of the mail boat you watch Skerrow go grey. Then the lamp comes up, steady as a held breath, exactly on time."
[success "Someone very short is waving from the gallery."]
end

== god
"He is named in a third of the Mutual's files, and has never contested one."
if knows_blind
  "It costs the company forty pianos, and it leaves an old woman her stairs. You have made worse bargains on its behalf."
elif knows_oil or knows_seller or knows_cargo
  "You had hold of one end of something. You feel it slide out of your hand with the mooring rope."
else
  "Nobody on Skerrow did anything, and it has saved you a good deal of walking."
"Mr Crane buys a larger schooner. In the spring you see her name on a new proposal, with a cargo of harps."
[warning "For the first time, the pen blots."]
end

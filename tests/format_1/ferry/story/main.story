# The Last Ferry. Play starts at ferry:main, after ferry:init has given each flag its first value.

graph ferry:init

== start
set coins = 2, nerve = 0, knows_bell = false, lamp_lit = false, fare = "owed"

graph ferry:main

== dock
bg bg/dock.png transition=fade ms=400
bgm play bgm/slack-water.ogg loop=true volume=0.5 fadeMs=2000
"The fog has not lifted in nine days. Your sister's letter is eight days old."
["It says only: ", bold accent "Come before they drain the mill pond.", " She has underlined nothing."]
cast show boatman cast/boatman.png position=left layer=1 transition=fade ms=300
Boatman: "Last crossing. Three coins." voice=voice/three-coins.ogg
-> bargain

== bargain
choice "The boatman holds out his hand."
  * "Pay him" -> paid if coins >= 3 else disable "You have too few coins"
  * "Ask why it is the last" -> why once
  * "Offer him the key" -> key_refused if key is set else hide once
  * "Walk back into town" -> town#square
  * "Offer to row" -> rowing if knows_bell or nerve > 1

== why
Boatman: "They open the bridge tomorrow. Iron, with lamps on it."
"He says lamps as other men say lice."
Boatman: "Forty years I steered by the chapel bell. Keep it on your left cheek and you'll miss the weir."
set knows_bell = true
-> bargain

== key_refused
cast change boatman cast/boatman-wary.png
Boatman: "That's the mill key. I know whose it is, and so I know who you are."
Boatman: "Put it away. You'll want it."
set nerve += 1
-> bargain

== paid
set coins -= 3, fare = "paid"
se se/coins.ogg volume=0.75
"He does not count them. He drops them over the side, one at a time."
-> crossing#cast_off

== rowing
set fare = "worked", nerve += 1
Boatman: "Nobody has offered since my son. Mind the left oar, it lies."
-> crossing#cast_off

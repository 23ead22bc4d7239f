graph ferry:town

== square
bg bg/square.png ms=400
cast hide boatman ms=200
"They are hanging flags for the bridge. In the fog they look like washing."
choice
  * "Call at your mother's old house" -> house once
  * "Look in the fountain" -> fountain once
  * "Go down to the dock" -> back

== house
New Tenant: "You'll be the other daughter. This was behind the stove."
"A long iron key. Wound into the string is one coin, for luck or for the ferry."
set key = "mill", coins += 1
-> square

== fountain
"Other people's wishes lie under a foot of green water."
-> caught weight 1
-> unseen weight 3

== caught
@constable: @constable.warning
"You shake out your sleeve and meet his eye. It is easier than you expected."
set nerve += 2
-> square

== unseen
"You take the smallest. It cannot have been for much."
set coins += 1
-> square

== back
bg bg/dock.png ms=400
cast show boatman cast/boatman.png position=left
Boatman: "Still the last. Still three."
-> main#bargain

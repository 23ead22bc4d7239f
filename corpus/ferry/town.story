graph ferry:town

== square
bg bg/square.svg ms=400
"They are hanging flags for the bridge. In the fog they look like washing." if visits(square) == 1
choice
  * "Call at your mother's old house" once
    New Tenant: "You'll be the other daughter. This was behind the stove."
    "A long iron key. Wound into the string is one coin, for luck or for the ferry."
    set has_key = true, coins += 1
  * "Look in the fountain" -> fountain once
  * "Go down to the dock"
    return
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

# The Light at Skerrow: an island, three suspects, and an afternoon to do it in.

graph light:main
const BOAT_LEAVES = 7
var hour = 1 in 1..BOAT_LEAVES
var purse = 9 in 0..9

# What you have found out.
var knows_blind = false
var knows_oil = false
var knows_seller = false
var knows_cargo = false

== arrival
bg bg/quay.svg ms=600
bgm play bgm/skerrow.ogg loop=true volume=0.5 fadeMs=2000
"On the ninth of November the light at Skerrow went out for fifty minutes, and the schooner Constance used them to climb onto a reef."
"Nobody drowned. Forty pianos did. The Northern Mutual has sent you to find out whose fault that was, because if it was anybody's, the Northern Mutual would like to hear it from you first."
"You have brought your pen. It has ended eleven careers, and it has never once blotted."
cast show mate cast/mate.svg position=right
Mate: $"We sail at {BOAT_LEAVES}. With you or with your luggage."
choice
  * "\"I shan't need half that.\""
    Mate: "The last one said so. He's married here now."
  * "Ask what he makes of the wreck"
    Mate: "I make it a very calm night to lose a ship in."
  * "Check that your pen has ink"
    "It has. It always has."
cast hide mate
"You step ashore. Along the whole length of the quay, curtains settle."
-> quay

== quay
if hour >= BOAT_LEAVES
  "The mail boat blows her whistle. It is time to have an opinion."
  -> report#
bg bg/quay.svg ms=300
if visits(quay) > 1
  cycle "A gull walks beside you, like a junior colleague." | "Someone has taken in their washing, in case you assess it." | "The wind goes through your coat and finds nothing it wants."
choice $"It is {hour} o'clock."
  * "Walk out to the lighthouse"
    call causeway
    call keeper
  * "Find the girl on the slipway"
    call girl
  * "Call on the ship's owner"
    call owner
  * "Go down to the wreck" if not knows_cargo
    call causeway
    call wreck
  * "Look in at the chandler's"
    call shop
  * "Sit on a bollard and write your report" -> report# if hour > 1
-> quay

graph clock

== strike
set hour += 1
se se/church-clock.ogg
return

# The lighthouse and the wreck are both at the far end of it.
graph causeway

== out
bg bg/causeway.svg ms=300
if visits(out) == 1
  "The causeway is half a mile of weed with a road rumoured underneath."
elif hour < 5
  shuffle "A seal watches you pass, and does not give its name." | "You know by now which stones rock. It is all of them." | "The tide is out so far that it seems to have resigned."
else
  "The tide has turned. You carry your shoes, and your dignity, above your head."
call clock
return

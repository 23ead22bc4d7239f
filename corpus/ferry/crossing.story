graph ferry:crossing
var lamp_lit = false

== cast_off
transition dissolve ms=800
bg bg/river.svg
cast move boatman position=center ms=600
effect fog target=screen params={"density": 0.75}
optional haptics:rumble strength=0.25 ms=300  # skipped where there is no gamepad
"The dock goes first, then the sound of the dock."
choice "There is a lantern at your feet."
  * "Light it"
    set lamp_lit = true
    cast change boatman params={"glow": true}
    "The fog turns gold and comes a good deal closer."
  * "Leave it dark"
-> stroke

== stroke
se se/oars.ogg
wait 750
-> stroke if visits(stroke) < 3
-> midstream

== midstream
"Your palms have begun to blister. You are nearly glad." if is_rowing
Boatman: "There. Hear that?"
"You hear nothing."
Boatman: "No. They took the bell down this morning, for the bridge."
camera shake params={"strength": 2} ms=500
if knows_bell and nerve >= 1
  "But the cliff behind the chapel is still there. You shout your sister's name, and it comes back on your left cheek."
  Boatman: "Again. Keep on."
elif lamp_lit
  "Something answers the lantern: a small light, low down, swinging like an impatient arm."
else
  camera zoom ms=250
  "The river tilts. It is very quick, and afterwards only waist deep."
  "The key goes out of your pocket like a fish." if has_key
  set has_key = false
  camera reset
-> far_bank#

graph far_bank

== landing
bg bg/mill.svg transition=fade ms=1000
bgm stop fadeMs=1500
cast move boatman position=left
cast show ilse cast/ilse.svg position=right
Ilse: "Eight days. I could have drained it with a spoon."
if has_key
  "You hold up the key. She looks at it for a long moment, and then she takes your hand instead."
else
  Ilse: "No key? Then we go in by the wheel, as we always did."
Ilse: "Father's boat is at the bottom of that pond. I thought there should be two of us when it comes up."
choice "Behind you, the boatman is coiling his rope."
  * "Ask him to stay" -> three
  * "Wish him good night" if nerve <= 1
    cast hide boatman
    "He pushes off. You hear the oars for a long time, keeping a bell's time."
  * "Ask if he can raise a boat" -> three if nerve > 1
cast hide ilse
bg none ms=2000
end

== three
Boatman: "I've nothing on tomorrow."
[success "He ties up with a knot that is meant to last."]
cast hide boatman
cast hide ilse
bg none ms=2000
end

# The Last Ferry

graph ferry:main
const FARE = 3
var coins = 2 in 0..9
var nerve = 0
var knows_bell = false
var has_key = false
var is_rowing = false

== dock
bg bg/dock.svg transition=fade ms=400
bgm play bgm/slack-water.ogg loop=true volume=0.5 fadeMs=2000
"The fog has not lifted in nine days. Your sister's letter is eight days old."
["It says only: ", bold accent "Come before they drain the mill pond.", " She has underlined nothing."]
cast show boatman cast/boatman.svg position=left layer=1 transition=fade ms=300
Boatman: "Last crossing. Three coins." voice=voice/three-coins.ogg
-> bargain

== bargain
choice "The boatman holds out his hand."
  * "Pay him" if coins >= FARE else disable $"You have only {coins} coins"
    set coins -= FARE
    se se/coins.ogg volume=0.75
    "He does not count them. He drops them over the side, one at a time."
    -> crossing#
  * "Ask why it is the last" once
    Boatman: "They open the bridge tomorrow. Iron, with lamps on it."
    "He says lamps as other men say lice."
    Boatman: "Forty years I steered by the chapel bell. Keep it on your left cheek and you'll miss the weir."
    set knows_bell = true
  * "Offer him the key" if has_key once
    cast change boatman cast/boatman-wary.svg
    Boatman: "That's the mill key. I know whose it is, and so I know who you are."
    Boatman: "Put it away. You'll want it."
    cast change boatman cast/boatman.svg
    set nerve += 1
  * "Walk back into town"
    cast hide boatman ms=200
    call town
    bg bg/dock.svg ms=400
    cast show boatman cast/boatman.svg position=left
    Boatman: sequence "Still the last. Still three." | "The fog's no cheaper." | ""
  * "Offer to row" if knows_bell or nerve > 1
    set is_rowing = true, nerve += 1
    Boatman: "Nobody has offered since my son. Mind the left oar, it lies."
    -> crossing#
-> bargain

graph t:main
const DEBUG = false
var coins = 5 in 0..99
var has_key = false
var unread = 0
var mood = "calm"
var copy = ""

== start
"You have {coins} coins."
$"Braces: {{coins}}"
"Sums too: {coins - 1}"
bg "bg/{mood}.png"
"Been there." if hub
"Switched off." if DEBUG
"Rich." if coins > 200
"Owing." if coins > debt
"Glued." if coins-1 > 3
set haskey = true, unread += 1, copy = mood
"Open." if has_key
"Copied." if copy == "calm"
"Never." if copy == "clam"
set coins -= 1
if coins > 3
  "Some."
elif coins > 5
  "Shadowed."
else
  end
  "After the end."
call scene
-> hub

== hub
choice
  * "Ask" once
    "Asked."
  * "Ask again" once
-> hub

graph scene

== start
choice
  * "Back"
    return
  * "On"
"It runs out."

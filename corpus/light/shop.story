graph light:shop
const CANDLE = 1
const SWEETS = 2
const BRANDY = 4
const CROWBAR = 5
var has_candle = false
var has_sweets = false
var has_brandy = false
var has_crowbar = false

== door
bg bg/chandlery.svg ms=300
cast show chandler cast/chandler.svg position=right
Chandler: sequence "Everything for the sea, and one or two things for getting over it." | "Back again. The Mutual must be doing well."
-> counter

== counter
choice $"You have {purse}s left of your expenses."
  * $"A candle ({CANDLE}s)" if purse >= CANDLE else disable "Too dear" once
    set purse -= CANDLE, has_candle = true
    Chandler: "Good for seeing in the dark, or finding out if a thing burns."
  * $"Barley sugar ({SWEETS}s)" if purse >= SWEETS else disable "Too dear" once
    set purse -= SWEETS, has_sweets = true
  * $"Plum brandy ({BRANDY}s)" if purse >= BRANDY else disable $"You are {BRANDY - purse}s short" once
    set purse -= BRANDY, has_brandy = true
    Chandler: "Give Miss Marsh my regards."
  * $"A crowbar ({CROWBAR}s)" if purse >= CROWBAR else disable $"You are {CROWBAR - purse}s short" once
    set purse -= CROWBAR, has_crowbar = true
    Chandler: "Shall I put it down as stationery?"
  * "Ask who supplies the lighthouse" once
    Chandler: "I do. Red seal, best colza, and never a complaint. Only they'd no need of me in November."
  * "Leave"
    cast hide chandler
    return
-> counter

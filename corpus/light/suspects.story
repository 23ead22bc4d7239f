graph light:keeper
var trust = 0 in 0..3

== door
bg bg/lamp-room.svg ms=300
cast show odile cast/odile.svg position=left
if visits(door) == 1
  "Odile Marsh has kept the light for thirty-one years. She pours your tea with one finger hooked over the rim of the cup."
else
  Odile: "I know that cough. Mind the top step."
-> talk

== talk
choice
  * "Ask about the ninth" once
    Odile: "I lit her at dusk. At two she spat, and sulked, and died. I have never known her do it."
    choice
      * "\"You were asleep.\""
        Odile: "I am sixty-eight. I have forgotten how."
        set trust -= 1
      * "\"That must have been frightening.\""
        Odile: "I heard the ship strike. It was the only thing I have ever been for."
        set trust += 1
    "She squares the sugar bowl with the edge of the table."
  * "Ask to see the log" once
    "Twenty-nine years in a hand like a railing. Then two in round letters, with the tails put on afterwards."
    choice
      * "Hand it back upside down, and ask her to read the ninth"
        "She finds the page by its corner and reads it out beautifully, without turning the book round."
        Odile: "Ah. It's the wrong way up, isn't it."
        set knows_blind = true, trust -= 1
      * "Admire the penmanship"
        Odile: "It's coming on."
        set trust += 1
  * "Ask what she can see from here" if trust >= 2 and not knows_blind
    Odile: "The lamp, when it's lit. It is the one thing bright enough. I thought you had better have that from me."
    set knows_blind = true
  * "Try the lamp oil" if has_candle and not knows_oil
    "You dip the candle's wick in the last can, and light it. It spits like a cat and goes out."
    Odile: "That's the noise. That is the very noise she made."
    "The can has a blue seal. Under an inch of oil it is full of the North Sea."
    set knows_oil = true
  * "Offer her the brandy" if has_brandy
    Odile: "Plum. You've been asking about me."
    set has_brandy = false, trust += 2
  * "Go down again"
    Odile: "Whatever you write, write it large." if knows_blind
    cast hide odile
    return
-> talk

graph girl

== slipway
bg bg/slipway.svg ms=300
cast show pia cast/pia.svg position=left
"Pia is twelve, and is tarring a boat that is not hers. There is a lamp burn on her wrist." if visits(slipway) == 1
if knows_seller and visits(slipway) > 1
  Pia: "You again. Have you arrested him?"
else
  Pia: sequence "I don't know anything." | "I still don't."
choice
  * "Ask about the burn"
    if knows_blind
      Pia: "She tells me what to do and I do it. That's not cheating. That's how the King does it."
      Pia: "I trimmed it right. I trimmed it right six times, and it would not take. You should try that oil yourself."
    else
      Pia: "Toast."
  * "Offer her the barley sugar" if has_sweets
    set has_sweets = false
    "She counts the pieces, and decides what they come to."
    Pia: "I helped carry those pianos aboard. By myself, one of them."
    Pia: "And it wasn't the chandler's boy who brought our oil that week. It was Mr Crane's."
    set knows_seller = true
  * "Leave her to it"
    cast hide pia
    return
cast hide pia
call clock
return

graph owner

== parlour
bg bg/parlour.svg ms=300
cast show crane cast/crane.svg position=right
if visits(parlour) == 1
  "Mr Crane receives you in mourning. There is a clean oblong on the carpet, where something heavy has been sold."
  Crane: "Forty pianos. I lie awake and hear them."
-> talk

== talk
choice
  * "Ask whom he blames" once
    Crane: "Blame! Poor Miss Marsh. I only wonder whether anyone has asked her the colour of their tie."
  * "Ask how the crew got off" once
    Crane: "Providence. They happened to be sitting in the boats."
  * "Mention the blue seal" if knows_oil once
    Crane: "I make the light a small gift of oil each winter. One likes to give something back."
    "He hears it as it leaves his mouth."
    set knows_seller = true
  * "Ask him to name a piano maker" if knows_cargo once
    "The clock on the mantel has time to tick four times."
    Crane: "They were foreign."
  * "Take your hat"
    cast hide crane
    call clock
    return
-> talk

graph wreck

== reef
bg bg/wreck.svg ms=300
"The Constance lies on her side with the ease of a ship that has been meaning to for years."
choice "One crate has come ashore. It is stencilled THIS WAY UP, CONCERT GRAND."
  * "Prise it open" if has_crowbar else disable "It is nailed shut"
    "Straw. More straw. Then, carefully wrapped against the damp, eleven turnips."
    set knows_cargo = true
  * "Knock on it"
    "You are not musical, but you had expected more."
return

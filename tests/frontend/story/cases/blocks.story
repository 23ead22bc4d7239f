graph t:blocks
var 3 = 4
const LIMIT = 5 in 0..9
var coins
var name = $"{coins}"

== start
var late = 1
if coins > 3:
  "A colon."
else if coins > 1
  "Two words."
end if
if met
"Not indented."
else
  "No if above."
if met
    "Four spaces."
  else
    "Not lined up."
if met
  "One."
else
  "Two."
elif coins > 1
  "After the else."
choice
  * "With a body"
    "Fine."
  * "With a target" -> start
    "Lost."
choice
  * "Drawn" weight 2
  * "Wrong order" if met -> start
  * "Outer"
    * "Inner, with no choice"
    ** "Two stars"
if met
    if coins > 1
	"A tab under four spaces."
$"An open {brace"
$"Nothing {} here"
$"Not a {sum of} words"
set x = 1 + (a > b)
"Sum" if coins + 1
set x = True
call
call shop(3)
return 3
optional call shop
cycle "a", "b"
cycle Tom: "a" | "b"
cycle "a" | "b" voice=voice/a.ogg
label here if met
~ coins = 3
-> shop ->

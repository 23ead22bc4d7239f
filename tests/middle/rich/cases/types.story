graph t:main
const PRICE = 3
var coins = 5 in 0..99
var name = "Ilse"
var met = false
var speed = 0.5

== start
"Never." if coins == "five"
"Never." if name > coins
"Never." if name < name
"Never." if coins
"Never." if met == PRICE
"Never." if coins is set
set PRICE = 4
set coins = name
set coins += 0.5
set coins = coins / (PRICE - 3)
set coins = coins + 3000000000
set coins = coins-1
set name = Ilse
set met = flase
set met += 1
toggle coins
unset name
set coins = speed
set mixed = 1, mixed = "one"
set coins = mixed + 1
$"You have {coinz} coins."
"Never." if visits(strat) > 1
call shop
call main#stat
choice
  * "Deep"
    if met
      -> nowhere#

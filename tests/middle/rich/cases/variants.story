graph t:main
var gold = 5
var a = 0 in 0..99
var b = 0 in 0..99

== unranged
$"You have {gold} gold."

== counted
$"Visit {visits(counted)}."

== many
$"{a} and {b}"

== fine
$"{gold % 10}, {a} and {100 - a}"

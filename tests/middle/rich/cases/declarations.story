graph t:main
var coins = 5
var low = 5 in 6..9
var empty = 5 in 9..0
var word = "a" in 0..9
var copy = coins
var sum = LIMT + 1
var core:x = 1
const LIMIT = 3

== start

graph other
const coins = 6

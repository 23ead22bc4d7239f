graph t:conditions
== start
if coins > 3
-> start if coins = 3
-> start if a && b
-> start if 3 < coins
-> start if mood == happy
-> start if met == True
-> start if (a or b
-> start if a is true
-> start if coins ≥ 3
-> start if a else "Why not"
-> start onec
-> start if name < "x"

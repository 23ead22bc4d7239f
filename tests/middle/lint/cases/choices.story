graph t:main
== start
set coins = 1, coins += 1
choice
  * "Ask" -> start once
  * "Buy" -> falls if coins >= 3
== falls
choice
  * "Leave" -> spent
  * "Stay" continue
"You stay."
== spent
choice
  * "One" -> spent once
  * "Two" -> roll once
== roll
-> spent weight 2
-> poor
== poor
choice
  * "Pay" -> done if coins > 3 else disable
  * "Beg" -> done if coins < 3
== done

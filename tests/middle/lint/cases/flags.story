graph t:main
== start
set coins = 3, mood = "happy", lamp = true
set lamp = 1
choice
  * "Typo" -> visit if cions > 1
  * "Type" -> visit if coins
  * "Value" -> visit if mood == "hapy"
  * "Early" -> visit if visits < 3
  * "Go" -> visit
== visit
set visits += 1

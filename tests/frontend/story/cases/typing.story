graph t:typing
== start
The fog has not lifted.
Boatman: Three coins.
Boatman "Three coins."
"Never closed
“Opened curly, closed straight"
Boatman: 'Single quotes'
"He said "no" twice"
"C:\games"
"\ud800"
bg bg\dock.png
set a = 1，b = 2
set coins = ３
; not a comment
chioce
  * Pay -> start
  * "Pay" → start
  * "Pay" => start
  * "Pay"

"Before any graph"
graph t:g!
== two words
choice
  * Pay -> start
  # kept
  * "Wait" continue
  "Never closed
  * "Stray" continue
-> start if (a or
== whole
set x = y
end

"Before any graph"
graph t:one
"Before any node"
== start
  * "No choice above" -> start
-> start
"After an edge"
== start
label dangling
== two words
graph t:empty
graph Upper:case
== start
set a = 1, b = 2
graph core:reserved
== start
graph t:future ir=2.0
== start
graph t:typo!
== start
graph t:colon
== start
choice:
  * "Go" -> start

# Each graph has one slip, and gets one message.
graph t:label
== start
lable top
"Again."
jump top if more

grpah t:heading
== start

graph t:bullet
== start
choice
  - "Leave" -> start

graph t:node
== start
-> next
next:
"One."

# A comment above the graph
graph t:g entry=dock

=== dock ===  // a comment after a heading
Old Tom: ["Pay ", bold "now"] voice=voice/a.ogg
optional x:y {"a": [1]}
set coins -= 3, toggle met
choice @prompt
    * "Pay" -> aboard if not (met or coins < 3) else disable "No" once

  # between options
 * "Again" via pay
* "Wait" continue
   jump top if all(name is set)
== aboard
pex:callmethod Show $f ::temp0 1.5 "x" line=3  # after assembly
from dock -> town#gate weight 2
# at the end

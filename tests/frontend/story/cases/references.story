graph t:references entry=strat ir=1.0
== start
cast change boatman params={"glow": true}
jump agian
label again
"One"
"Two" label=again
choice
  * "Pay" -> abaord
  * "Stop" -> END
  * "Wait" -> continue
  * "Share" via pya
  * "Again" -> aboard id=pay
== aboard
-> start id=pay

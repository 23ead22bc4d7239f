graph t:exact
== b0
pex:iadd a 1 3000000000
pex:assign a 1 line=70000
pex:assign {"dest": "a", "valeu": 1}
pex:return none
-> gone#b0
-> b0
== dead
pex:nop

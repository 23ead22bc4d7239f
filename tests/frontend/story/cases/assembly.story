graph t:assembly
== b0
pex:calmethod Show self ::temp0
pex:iadd a 1
pex:assign a 1 2
pex:assign a, 1
pex:assign a "open
pex:assign a 1x
pex:assign a 1 lien=3
pex:assign a 1 line=3 line=4
pex:assign a "x""y"
pex:assign a 1 type= Int
pex:assign a 1 type=#Int
pex:assign $a $
pex:assign a1x 1x

graph t:arguments
== start
wait 1e999
wait
wait 1 2
bg dock.png
bg bg/dock.png ms=1 ms=2
set name += "x"
[blod "word"]
x:y {"a": 1, "a": 2}
x:y {"a": 1,}
-> start once once
-> start wieght=2

graph t:schema
== start
bg bg/dock.png transtion=fade
cast shwo boatman cast/boatman.png
cast show boatman
bgm play bgm/a.ogg volume=2
wait -1
core:sai {"text": "Hello"}
my:do_it
choice
-> start weight 0

graph toll:tollbridge.pay

== start
optional pex:callstatic Game GetPlayer ::temp7 type=Actor line=40
optional pex:cast ::temp8 ::Gold_var type=Form line=40
optional pex:callmethod GetItemCount ::temp7 $game.getplayer.getitemcount.gold ::temp8 type=Int line=40
-> do-41 if game.getplayer.getitemcount.gold >= 5
-> do-44

== do-41
optional pex:callstatic Game GetPlayer ::temp7 type=Actor line=41
optional pex:cast ::temp8 ::Gold_var type=Form line=41
optional pex:callmethod RemoveItem ::temp7 ::NoneVar ::temp8 5 false none type=None line=41
-> tollbridge.cross#start

== do-44
"Your purse is too light." label=MessageBox
-> tollbridge.showgatemenu#start

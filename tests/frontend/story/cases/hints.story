graph t:g
== prose
What is this?
Wait here.
wait here for me
And so it ended
if you go, I go.
你好，世界。
== slips
wiat 500
End
Set coins = 3
coins += 1
goto prose
Guard - "Halt."
"It said "stop" on the sign."
“He said “go” to Guard #2.”
"Hi" if met
end if met
== clauses
choice
  * "Leave" end
  * "Pay" if coins > 2 -> prose
  * "Stay" contine
-> prose end
-> prose if met end
-> prose if met adn rich
-> prose adn
== inn's

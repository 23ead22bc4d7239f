graph toll:tollbridge.showgatemenu

== start
choice "Five gold to cross." label=Show
  * "Pay" -> tollbridge.pay#start
  * "Haggle" -> tollbridge.showhagglemenu#start if global.tollhashaggled == 0
  * "Ask about the customs" -> tollbridge.showcustomsmenu#start
  * "Turn back" -> end

== end
end

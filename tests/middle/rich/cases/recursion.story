graph t:main

== hub
call shop
-> hub

graph shop

== door
choice
  * "Haggle"
    call haggle
  * "Leave"
return

== haggle
-> main#hub

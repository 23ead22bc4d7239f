graph toll:tollbridge.approach@open

== start
"The keeper waves you through." label=Notification
set tollbridge.crossings += 1
end

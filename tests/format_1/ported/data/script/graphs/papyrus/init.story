graph papyrus:init

== ported-scripts
-> dockingbay@-init#start

== after-dockingbay
-> door@-init#start

== after-door
-> supplylocker@-init#start

== after-supplylocker
-> tollbridge@-init#start

== after-tollbridge

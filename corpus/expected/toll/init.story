graph toll:init

== ported-scripts
-> tollbridge@-init#start

== after-tollbridge

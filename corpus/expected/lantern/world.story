# What the game would decide, and the hub's menu for changing it.
graph lantern:world
var said.since-the-spring-its-done = false
var said.the-jarl-is-indisposed = false
var speaker = ""
var talking = false

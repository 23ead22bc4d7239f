# Each speaker's greeting and menu of topics. The lines are in their quests' files.
graph lantern:talk
var talking = false

== hedda
set talking = true
call pages#hello-hedda if quest.pages.running and (stage.lanternpages == 10 or stage.lanternpages == 20)
-> hedda-topics

== hedda-topics
return if not talking
return if not quest.pages.running or (stage.lanternpages != 10 and stage.lanternpages != 50)
choice
  * "Why is it so dark?" if stage.lanternpages == 10
    call pages#why-is-it-so-dark
  * "Do you know how the book ends?" if stage.lanternpages == 50
    call pages#do-you-know-how-the-book-ends
  * "Goodbye"
    return
-> hedda-topics

== orm
set talking = true
call pages#hello-orm if quest.pages.running and (stage.lanternpages == 30 or stage.lanternpages == 50)
-> orm-topics

== orm-topics
return if not talking
return if not quest.pages.running or stage.lanternpages != 30
choice
  * "Aren't you dead?" if not said.since-the-spring-its-done
    call pages#arent-you-dead
  * "What are you reading?" if not said.the-jarl-is-indisposed
    call pages#what-are-you-reading
  * "The village wants its lantern back."
    call pages#the-village-wants-its-lantern
  * "Goodbye"
    return
-> orm-topics

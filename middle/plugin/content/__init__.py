"""What a mod tells: its quests, dialogue, scenes, terminals and objects, each decoded when it is asked for."""

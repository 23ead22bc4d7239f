"""What a mod's plugins hold."""

"""Who says what, and when: topics, conversations and scenes."""

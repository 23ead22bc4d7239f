"""The rules of a play, as a pure function from one state to the next."""

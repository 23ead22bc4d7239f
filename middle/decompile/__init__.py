"""From bytecode to statements: expressions out of temporaries, and structure out of jumps."""

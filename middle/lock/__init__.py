"""What a compiled story must call the same from one version to the next, since players' saves have it."""

"""The record of what pexgraph wrote in a folder, by which it tells its own files from the user's."""

SETTLE_CONFLICT = "make your edits again in pexgraph's, and move it over yours; or delete the one that you do not want"

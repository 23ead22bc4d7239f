"""The record of what pexgraph wrote in a folder, by which it tells its own files from the user's."""

"""The porting passes. `pipeline` says in what order they run."""

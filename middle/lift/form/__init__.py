"""The form that the porting passes rewrite, with its printer and verifier."""

"""The porting report."""

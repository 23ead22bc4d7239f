"""The script model: what a PEX file holds, and what its instructions mean."""

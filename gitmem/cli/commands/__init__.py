"""A module for each core command; `catalog` lists them."""

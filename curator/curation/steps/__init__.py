"""What each step of a plan changes. A step reads memory and returns changes; `decide` records them."""

"""Model-written word lists for software work, and the programs that make the package's tables from them."""

"""What is known about words, whatever the store holds."""

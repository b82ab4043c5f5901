"""The values of the language and the operations on them that involve no chance."""

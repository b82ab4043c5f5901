"""The command line, the REPL, the notebook extension and the document runner."""

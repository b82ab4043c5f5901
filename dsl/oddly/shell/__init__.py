"""The command line, the REPL, the notebook extension and the document runner are thin clients of a `Session`.

The last three share a `Conversation`, so an example in a document does what it does at the prompt. Each loads its
libraries only when it is used, since start-up is most of a small question's time.

    main(["P(2d6 >= 10)"])    # prints 1/6 ≈ 16.67%, and gives the status 0
"""

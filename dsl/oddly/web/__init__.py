"""This package has the page, the function that answers it, and its server.

The page is built from `page/` into `static/`. All that it asks goes through one function, `answers.answer`, with JSON
in and out and no word of HTTP. `server.py` carries requests to worker processes, which call it. On the static site,
`browser.py` calls it in a Web Worker.

    answer({"ask": "results", "program": "3d6"}, Limits(seconds=5), print)
"""

"""Results and errors as text, JSON, CSV, HTML and pictures."""

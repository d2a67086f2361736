"""The program that `connect` copies into a harness's home. It imports the standard library alone, and little of
that: it starts at every prompt, and `json` or `socket` would each take as long to import as Python does to start.
Even `os` is left until it is needed."""

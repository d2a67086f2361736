"""The pool of `mh ui` children."""

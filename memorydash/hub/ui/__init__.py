"""What we add to `mh ui`, so that its page follows the hub and never acts on what it no longer shows."""

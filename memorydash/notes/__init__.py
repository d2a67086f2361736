"""The notes files: finding, reading and editing them."""

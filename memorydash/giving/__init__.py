"""What a model is given: notes, saved sessions, the frame around them, and the receipts."""

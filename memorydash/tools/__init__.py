"""The tools that a model can call, each defined once, and the skill that explains them."""

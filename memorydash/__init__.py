"""A memory for DeepSeek Harness."""

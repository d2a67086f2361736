"""DeepSeek Harness: its logs, its plugin and its patch file."""

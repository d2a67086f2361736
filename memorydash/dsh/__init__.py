"""All that knows the harness: log reader, bridge, tools, skill and plugin."""

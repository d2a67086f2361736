"""All that knows MemoryHub: discovery, catalog, format and durable writes."""

"""The HTTP service, its page, and the OpenAI, Rasa and MCP interfaces: layers over `Assistant`."""

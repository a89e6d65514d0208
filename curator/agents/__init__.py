"""One adapter for each agent. No other module names an agent."""

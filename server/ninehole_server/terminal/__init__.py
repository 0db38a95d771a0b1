"""What the commands show. Text from bots and users must pass through `console.plain`."""

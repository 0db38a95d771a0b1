"""What the commands show. Text from bots and users passes through `screen.plain`."""

"""Reports as data, with their JSON and CSV. The fields that the docs list are public."""

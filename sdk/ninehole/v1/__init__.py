"""The protocol's stubs, generated from proto/ by scripts/stubs."""

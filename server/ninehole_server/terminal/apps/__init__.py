"""The full-screen Textual apps: watch, replay and play."""

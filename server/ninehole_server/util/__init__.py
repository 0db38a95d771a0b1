"""Small helpers that know nothing of Golf."""

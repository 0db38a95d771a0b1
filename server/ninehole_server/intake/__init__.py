"""Turns what people send into snapshots: files, folders, zips, downloads and notebooks."""

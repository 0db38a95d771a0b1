"""Starts commands and bots as new processes that are forked with their imports done.

That saves most of a second for a command, and a quarter of a second for a bot.
"""

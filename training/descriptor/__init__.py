"""Distils the built-in recogniser. Its card, data/descriptor.md, gives the commands."""

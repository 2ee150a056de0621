"""The built-in node classes."""

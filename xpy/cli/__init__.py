"""The xpy command."""

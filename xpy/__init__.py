"""The public API for behaviours."""

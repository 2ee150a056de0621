"""How an upright body moves among triangles."""

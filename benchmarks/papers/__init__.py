"""The papers' claims, and the choices that their descriptions leave open."""

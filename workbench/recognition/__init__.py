"""Our recogniser, behind `gallery`: views, face networks and their embeddings, and the door."""

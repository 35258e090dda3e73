"""Finding the question whose answer would teach the default model most."""

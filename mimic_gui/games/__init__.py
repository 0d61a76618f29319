"""The bundled games' own windows."""

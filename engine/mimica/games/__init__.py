"""Games that show what Mimic does. Each reaches it as any game would: through the client and a socket."""

"""Whatever proposes an action: the scripted teachers and policies."""

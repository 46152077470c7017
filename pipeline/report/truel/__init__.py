"""The truel in the atlas."""

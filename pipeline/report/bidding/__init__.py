"""The bidding game in the atlas."""

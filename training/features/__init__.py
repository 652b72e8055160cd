"""Makes the small weights of the features and the categories."""

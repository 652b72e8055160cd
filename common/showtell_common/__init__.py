"""What every service needs: bus client, service loop, settings, keys and model cache."""

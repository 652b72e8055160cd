"""Speech: audio to text, and text to audio."""

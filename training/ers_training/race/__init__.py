"""What `ers race` shows of a solved race: advice in words, and a plot."""

"""What observers and people do with stimuli: tasks, experiments, predictions and statistics."""

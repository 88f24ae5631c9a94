"""What both jobs share: labels, folds, the training loop and the estimators' common methods."""

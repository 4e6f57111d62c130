"""What a release says about itself: the dataset card and its Croissant metadata."""

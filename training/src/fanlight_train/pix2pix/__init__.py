"""Image-to-image daylight models: the floors that `fanlight dataset` writes, the networks, training and scores."""

//! What an image-to-image daylight model sees of each floor.

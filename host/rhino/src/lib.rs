//! Reads Rhino 3dm files and openNURBS meshes.

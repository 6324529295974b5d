//! Fanlight for C++. `include/fanlight/fanlight.hpp` is what programs use; it wraps the bridge that cxx generates.

mod bridge;

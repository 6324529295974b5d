//! A trained generator of daylight maps for whole floors.

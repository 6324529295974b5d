//! Gives building masses floors and windows.

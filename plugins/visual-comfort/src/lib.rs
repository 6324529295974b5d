//! Visual comfort from a lux sensor.

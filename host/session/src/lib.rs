//! The one way in for the command line, the server and every binding.

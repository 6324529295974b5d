"""One module for each subcommand: a docstring, `add_arguments(parser)` and `run(args)`."""

"""The subcommands of `agq`. Each imports what is slow only when it runs."""

"""One module for each command, named as it is typed, with its click command as `command`."""

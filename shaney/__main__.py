"""`python -m shaney` is the `shaney` command."""

from shaney.cli import main

main()

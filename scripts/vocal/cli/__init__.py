"""One module per command: parse, call, print. Only this package prints or exits."""

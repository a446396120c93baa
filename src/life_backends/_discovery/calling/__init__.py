"""How a step is called: with which arguments, and with its cells in which form."""

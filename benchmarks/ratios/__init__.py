"""How many times as quick as the last release the checkout is. It needs Linux and a C compiler."""

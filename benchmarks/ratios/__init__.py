"""How many times as fast as release 0.1.0 the checkout is. It needs Linux and a C compiler."""

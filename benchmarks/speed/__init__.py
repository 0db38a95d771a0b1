"""Every figure of speed and size. It needs Linux."""

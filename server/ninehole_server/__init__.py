"""The Ninehole host. All of it is private: its public face is the `ninehole` command."""

"""The benchmark of `baba run`. Start it with `bench/agent`."""

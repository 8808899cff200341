"""Randomness as a function of its place in a run, so that resuming needs no generator's state."""

import hashlib

SHUFFLE_ROUNDS = 6


def seed_of(*place: int | str) -> int:
    """A seed for a place such as (seed, "noise", rank, step). Hashed, as a CPU generator reads only 32 bits."""
    return int.from_bytes(hashlib.blake2b(repr(place).encode(), digest_size=7).digest())


def shuffled(index: int, length: int, seed: int) -> int:
    """Item `index` of a permutation of `range(length)` that is never held in memory: a Feistel network."""
    half_bits = (length.bit_length() + 1) // 2
    half = 1 << half_bits
    while True:  # the network permutes a range up to four times too long, so walk on until back inside
        left, right = divmod(index, half)
        for turn in range(SHUFFLE_ROUNDS):
            left, right = right, left ^ (seed_of(seed, turn, right) % half)
        index = left * half + right
        if index < length:
            return index

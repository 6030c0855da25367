#include "base/hash.h"

#include <string.h>

static inline uint64_t rotate(uint64_t word, unsigned bits)
{
    return word << bits | word >> (64 - bits);
}

static inline void mix(uint64_t state[4])
{
    state[0] += state[1];
    state[2] += state[3];
    state[1] = rotate(state[1], 13) ^ state[0];
    state[3] = rotate(state[3], 16) ^ state[2];
    state[0] = rotate(state[0], 32) + state[3];
    state[2] += state[1];
    state[1] = rotate(state[1], 17) ^ state[2];
    state[3] = rotate(state[3], 21) ^ state[0];
    state[2] = rotate(state[2], 32);
}

static inline void absorb(uint64_t state[4], uint64_t word)
{
    state[3] ^= word;
    mix(state);
    state[0] ^= word;
}

uint64_t tp_hash(uint64_t seed, const void *bytes, size_t size)
{
    uint64_t state[] = {seed ^ 0x736f6d6570736575U, 0x646f72616e646f6dU, seed ^ 0x6c7967656e657261U,
                        0x7465646279746573U};
    const uint8_t *input = bytes;
    size_t done = 0;
    for (uint64_t word = 0; size - done >= sizeof(word); done += sizeof(word)) {
        memcpy(&word, input + done, sizeof(word));
        absorb(state, word);
    }
    uint64_t last = (uint64_t)size << 56;
    for (unsigned shift = 0; done < size; shift += 8) {
        last |= (uint64_t)input[done++] << shift;
    }
    absorb(state, last);
    state[2] ^= 0xff;
    for (int round = 0; round < 3; round++) {
        mix(state);
    }
    return state[0] ^ state[1] ^ state[2] ^ state[3];
}

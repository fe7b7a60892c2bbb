/* The gzip container, all at once. decompress.h reads it as a stream. */
#pragma once

#include "base/buffer.h"

bool gzip_recognize(struct slice bytes);

/* Whether inflating it into memory costs little: it is small, or it holds a profile.proto, whose
 * reader needs all of it at hand in any case. */
bool gzip_suits_memory(struct slice bytes);

/* Fills an empty buffer from the usual kind of file: one whole member, whose trailer gives a size
 * that is plausible for a file of `stored_size`. Fails for any other. libdeflate does this three
 * times as fast as zlib, but it cannot stream, and gives nothing of a member that is cut short. */
bool gzip_inflate_at_once(struct slice bytes, size_t stored_size, struct buffer *out);

void gzip_deflate(struct slice bytes, struct buffer *out);

/* Python's `marshal` encoding, of Python 2 and 3. */
#pragma once

#include "base/byte_reader.h"
#include "base/vector.h"

enum marshal_kind {
    MARSHAL_OTHER,
    MARSHAL_NUMBER,
    MARSHAL_TEXT,
    MARSHAL_TUPLE,
    MARSHAL_DICTIONARY
};

/* A code object is the text of its name. A dictionary's items are its keys and values in turn. */
struct marshal_value {
    enum marshal_kind kind;
    uint32_t first_item;
    uint32_t item_count;
    double number;
    struct slice text;
};

typedef VECTOR(struct marshal_value) marshal_vector;

/* A zeroed one, with `reader` set, is ready. */
struct marshal {
    struct byte_reader reader;
    bool is_damaged; /* the reader has failed for another reason than the end of its bytes */
    marshal_vector items;
    marshal_vector referable; /* what Python 3's code `r` may repeat */
    marshal_vector interned;  /* what Python 2's code `R` may repeat */
    size_t code_numbers;      /* how many numbers start a code object; 0 until one was seen */
};

/* Steps into the dictionary that the bytes start with. Fails if they start with something else. */
bool marshal_enter_dictionary(struct marshal *marshal);

/* Reads the next entry of that dictionary. Fails at its end, and if the reader does. */
bool marshal_next_entry(struct marshal *marshal, struct marshal_value *key,
                        struct marshal_value *value);

/* Of the kind MARSHAL_OTHER if there is no such item. */
struct marshal_value marshal_item(const struct marshal *marshal, struct marshal_value container,
                                  size_t index);

void marshal_deinit(struct marshal *marshal);

/* gmon.out rounds its addresses, by so much that one can end up outside its function. */
#pragma once

#include "symbolize/binary.h"

/* Given a rounded return address, an address inside the call instruction that it stands for. */
uint64_t call_near(struct binary *binary, uint64_t rounded);

/* The function before the padding in which a rounded address lies, or NULL. */
const struct symbol *function_before_padding(struct binary *binary, uint64_t address);

#pragma once

#include "symbolize/cache/chain_table.h"
#include "symbols/old_names.h"

#define answers chain_table
#define answers_decode chain_table_decode
#define answers_encode chain_table_encode
#define answers_deinit chain_table_deinit

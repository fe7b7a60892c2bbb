#pragma once

#include "symbolize/names/name_forms.h"
#include "symbols/old_names.h"

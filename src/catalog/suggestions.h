/* What to offer for a name that means no one built-in device. */
#pragma once

#include "base/error.h"

void suggest_devices(const char *typed, Error *error);

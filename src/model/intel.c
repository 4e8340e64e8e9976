#include "model/family.h"

const FamilyModel intel_model = {0};

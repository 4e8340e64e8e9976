#include "model/family.h"

const FamilyModel amd_model = {0};

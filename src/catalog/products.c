#include "catalog/products.h"

#include "catalog/architectures.h"
#include "catalog/names.h"
#include "catalog/suggestions.h"

const ProductTable *const product_tables[] = {&nvidia_products, NULL};

size_t product_count(void)
{
    size_t count = 0;
    for (const ProductTable *const *table = product_tables; *table; table++)
        count += (*table)->count;
    return count;
}

static const Product *product_at(size_t index)
{
    const ProductTable *const *table = product_tables;
    for (; table[1] && index >= (*table)->count; table++)
        index -= (*table)->count;
    return &(*table)->rows[index];
}

static Device device_of(const Product *product)
{
    Device device = device_new(ORIGIN_PRODUCT);
    device.id = product->id;
    device.name = product->name;
    device.arch = product->arch;
    device.sm_count = product->sm_count;
    catalog_complete(&device);
    return device;
}

Device product_device(size_t index)
{
    return device_of(product_at(index));
}

const char *product_source(size_t index)
{
    return product_at(index)->source;
}

/* NULL unless the name means exactly one. */
static const Product *product_named(const char *text)
{
    Name name = name_read(text);
    const Product *found = NULL;
    for (const ProductTable *const *table = product_tables; *table; table++)
        for (size_t i = 0; i < (*table)->count; i++) {
            if (!name_means(&name, &(*table)->rows[i], (*table)->brand_words))
                continue;
            if (found)
                return NULL;
            found = &(*table)->rows[i];
        }
    return found;
}

bool catalog_find(const char *name, Device *device, Error *error)
{
    const Architecture *architecture = architecture_find(name);
    const Product *product = architecture ? NULL : product_named(name);
    if (!architecture && !product) {
        suggest_devices(name, error);
        return false;
    }
    *device = architecture ? architecture_device(architecture) : device_of(product);
    return true;
}

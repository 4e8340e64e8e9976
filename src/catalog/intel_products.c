/* Counts are Xe-cores, or the sub-slices that came before them. TechPowerUp gives FP32 lanes, of
   which each has 128 (64 on Gen9 and Gen11). */
#include "base/memory.h"
#include "catalog/product_tables.h"

#define ALCF "PyTorch output in github.com/argonne-lcf/user-guides"

static const Product rows[] = {
    /* Data centre */
    PRODUCT("max-1550", "Intel Data Center GPU Max 1550 (one stack)", "xe-hpc", 64, TECHPOWERUP,
            .optional = "one stack"),
    PRODUCT("max-1550-aurora", "Intel Data Center GPU Max 1550 in Aurora (one stack)", "xe-hpc", 56,
            ALCF, .optional = "in one stack"),
    PRODUCT("max-1100", "Intel Data Center GPU Max 1100", "xe-hpc", 56, TECHPOWERUP),
    PRODUCT("flex-170", "Intel Data Center GPU Flex 170", "xe-hpg", 32, TECHPOWERUP),
    PRODUCT("flex-140", "Intel Data Center GPU Flex 140 (one GPU)", "xe-hpg", 8, TECHPOWERUP,
            .optional = "one"),

    /* Arc cards */
    PRODUCT("arc-pro-b60", "Intel Arc Pro B60", "xe2", 20, TECHPOWERUP, .optional = "pro"),
    PRODUCT("arc-pro-b50", "Intel Arc Pro B50", "xe2", 16, TECHPOWERUP, .optional = "pro"),
    PRODUCT("arc-b580", "Intel Arc B580", "xe2", 20, TECHPOWERUP, .optional = "12gb"),
    PRODUCT("arc-b570", "Intel Arc B570", "xe2", 18, TECHPOWERUP, .optional = "10gb"),
    PRODUCT("arc-pro-a60", "Intel Arc Pro A60", "xe-hpg", 16, TECHPOWERUP, .optional = "pro"),
    PRODUCT("arc-pro-a40", "Intel Arc Pro A40", "xe-hpg", 8, TECHPOWERUP,
            .aliases = "arc-a40 intel-a40", .needs_brand = true),
    PRODUCT("arc-a770", "Intel Arc A770", "xe-hpg", 32, TECHPOWERUP, .optional = "8gb 16gb"),
    PRODUCT("arc-a750", "Intel Arc A750", "xe-hpg", 28, TECHPOWERUP, .optional = "8gb"),
    PRODUCT("arc-a580", "Intel Arc A580", "xe-hpg", 24, TECHPOWERUP, .optional = "8gb"),
    PRODUCT("arc-a380", "Intel Arc A380", "xe-hpg", 8, TECHPOWERUP, .optional = "6gb"),
    PRODUCT("arc-a310", "Intel Arc A310", "xe-hpg", 6, TECHPOWERUP, .optional = "4gb"),
    PRODUCT("arc-a770m", "Intel Arc A770M", "xe-hpg", 32, TECHPOWERUP),
    PRODUCT("arc-a730m", "Intel Arc A730M", "xe-hpg", 24, TECHPOWERUP),
    PRODUCT("arc-a370m", "Intel Arc A370M", "xe-hpg", 8, TECHPOWERUP),
    PRODUCT("arc-a350m", "Intel Arc A350M", "xe-hpg", 6, TECHPOWERUP),

    /* Integrated */
    PRODUCT("arc-140v", "Intel Arc 140V", "xe2", 8, TECHPOWERUP, .optional = "8gb 16gb"),
    PRODUCT("arc-130v", "Intel Arc 130V", "xe2", 7, TECHPOWERUP, .optional = "8gb 16gb"),
    PRODUCT("arc-140t", "Intel Arc 140T", "xe-lpg", 8, TECHPOWERUP, .optional = "8gb 16gb 32gb"),
    PRODUCT("arc-130t", "Intel Arc 130T", "xe-lpg", 7, TECHPOWERUP, .optional = "8gb 16gb 32gb"),
    PRODUCT("arc-128eu", "Intel Arc Graphics 128EU (Meteor Lake)", "xe-lpg", 8, TECHPOWERUP,
            .optional = "meteorlake"),
    PRODUCT("arc-112eu", "Intel Arc Graphics 112EU (Meteor Lake)", "xe-lpg", 7, TECHPOWERUP,
            .optional = "meteorlake"),
    PRODUCT("iris-xe-96eu", "Intel Iris Xe Graphics 96EU", "xe-lp", 6, TECHPOWERUP,
            .optional = "96eu"),
    PRODUCT("iris-xe-80eu", "Intel Iris Xe Graphics 80EU", "xe-lp", 5, TECHPOWERUP),
    PRODUCT("uhd-770", "Intel UHD Graphics 770", "xe-lp", 2, TECHPOWERUP),
    PRODUCT("iris-plus-g7", "Intel Iris Plus Graphics G7", "gen11", 8, TECHPOWERUP,
            .optional = "64eu"),
    PRODUCT("uhd-630", "Intel UHD Graphics 630", "gen9", 3, TECHPOWERUP),
    PRODUCT("uhd-620", "Intel UHD Graphics 620", "gen9", 3, TECHPOWERUP),
    PRODUCT("hd-630", "Intel HD Graphics 630", "gen9", 3, TECHPOWERUP),
    PRODUCT("hd-620", "Intel HD Graphics 620", "gen9", 3, TECHPOWERUP),
    PRODUCT("hd-530", "Intel HD Graphics 530", "gen9", 3, TECHPOWERUP),
    PRODUCT("hd-520", "Intel HD Graphics 520", "gen9", 3, TECHPOWERUP),
};

const ProductTable intel_products = {rows, COUNT_OF(rows), "intel arc datacenter graphics gpu"};

/* Holds what the kernel shows against what the backends found. */
#include <stdlib.h>

#include "backends/doctor/doctor.h"
#include "base/text.h"

static unsigned vendor_of(const Device *device)
{
    return device->backends & BACKEND_CUDA ? PCI_VENDOR_NVIDIA
                                           : reading_number(device, "CL_DEVICE_VENDOR_ID");
}

/* Some drivers give no address, and then the vendor must do. */
static bool is_seen(const PciGpu *gpu, const DeviceList *devices, bool any_of_its_vendor)
{
    for (size_t i = 0; i < devices->count; i++) {
        const Device *device = &devices->items[i];
        if (device->type != DEVICE_GPU)
            continue;
        if (device->pci_address && !any_of_its_vendor
                ? text_equal(device->pci_address, gpu->address)
                : vendor_of(device) == gpu->vendor)
            return true;
    }
    return false;
}

static bool is_of_interest(const PciGpu *gpu, unsigned backends)
{
    return backends & BACKEND_OPENCL || gpu->vendor == PCI_VENDOR_NVIDIA;
}

static bool uses_module(const PciGpu *gpu, const char *module)
{
    return gpu->module && text_equal(gpu->module, module);
}

/* NULL unless the GPU is probably out of sight on purpose. */
static const char *excuse_for(const PciGpu *gpu, const DeviceList *devices)
{
    if (uses_module(gpu, "vfio-pci"))
        return "it is set aside for a virtual machine";
    if (uses_module(gpu, "nvidia") && getenv("CUDA_VISIBLE_DEVICES"))
        return "CUDA_VISIBLE_DEVICES may hide it";
    if (gpu->module && is_seen(gpu, devices, true))
        return "a container, a scheduler or its age may keep it from the driver";
    return NULL;
}

static const char *fix_for(const PciGpu *gpu)
{
    if (uses_module(gpu, "nvidia"))
        return "mend any fault above; a container needs to be started with --gpus all";
    if (gpu->vendor == PCI_VENDOR_NVIDIA)
        return "install NVIDIA's driver and reboot; with Secure Boot its module must be signed";
    if (gpu->vendor == PCI_VENDOR_AMD)
        return gpu->module ? "install ROCm's OpenCL runtime, or Mesa's rusticl"
                           : "load the amdgpu module, which needs its firmware";
    return gpu->module ? "install Intel's compute runtime (intel-opencl-icd)"
                       : "load the i915 or xe module; a new GPU needs a new kernel";
}

static bool any_gpu(const DeviceList *devices)
{
    for (size_t i = 0; i < devices->count; i++)
        if (devices->items[i].type == DEVICE_GPU)
            return true;
    return false;
}

bool misses_a_gpu(const Host *host, const DeviceList *devices, unsigned backends)
{
    for (size_t i = 0; i < host->gpus.count; i++) {
        const PciGpu *gpu = &host->gpus.items[i];
        if (is_of_interest(gpu, backends) && !is_seen(gpu, devices, false) &&
            !excuse_for(gpu, devices))
            return true;
    }
    /* The GPU of a system on a chip is on no PCI bus. */
    return !host->gpus.count && host->nodes.count && !any_gpu(devices);
}

static void check_gpu(Checkup *checkup, const PciGpu *gpu, const DeviceList *devices)
{
    Arena *arena = &checkup->arena;
    const char *vendor = gpu->vendor == PCI_VENDOR_NVIDIA ? "NVIDIA"
                         : gpu->vendor == PCI_VENDOR_AMD  ? "AMD"
                                                          : "Intel";
    const char *excuse = excuse_for(gpu, devices);
    checkup_add(checkup, (Diagnosis){
                             excuse ? HEALTH_NOTE : HEALTH_FAULT,
                             gpu->address,
                             arena_format(arena, "the PCI bus, where it is %04x:%04x with %s%s",
                                          gpu->vendor, gpu->model,
                                          gpu->module ? "the kernel driver " : "no kernel driver",
                                          gpu->module ? gpu->module : ""),
                             arena_format(arena, "no backend sees this %s GPU%s%s", vendor,
                                          excuse ? "; " : "", excuse ? excuse : ""),
                             excuse ? NULL : fix_for(gpu),
                         });
}

static void check_node(Checkup *checkup, const DeviceNode *node, bool matters)
{
    const char *fix =
        node->group ? arena_format(&checkup->arena,
                                   "join its group (sudo usermod -aG %s $USER) and log in again",
                                   node->group)
                    : "ask an administrator for access to it";
    checkup_add(checkup,
                (Diagnosis){matters ? HEALTH_FAULT : HEALTH_NOTE, node->path, "its permissions",
                            matters ? "you have no permission to read and write it"
                                    : "you have no permission to use it, but no GPU is missing",
                            fix});
}

void check_host(Checkup *checkup, const Host *host, const DeviceList *devices, unsigned backends)
{
    bool missing = misses_a_gpu(host, devices, backends);
    for (size_t i = 0; i < host->nodes.count; i++)
        if (host->nodes.items[i].denied)
            check_node(checkup, &host->nodes.items[i], missing);
    for (size_t i = 0; i < host->gpus.count; i++) {
        const PciGpu *gpu = &host->gpus.items[i];
        if (is_of_interest(gpu, backends) && !is_seen(gpu, devices, false))
            check_gpu(checkup, gpu, devices);
    }
}

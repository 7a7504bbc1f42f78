// Other vendors' devices: their answers to queries, and the limits that their drivers enforce.
//   LAYER_PERSONA      mi210, mi300x, mi300a, rx7900, rx5500_mesa, arc, ponte_vecchio (one stack),
//                      two_stacks, integrated, apple, mali or h100
//   LAYER_NAME         the device's name, if it is to be another
//   LAYER_NO_IMAGES    1 says that the device has no images
//   LAYER_SAY          a line that the driver prints as it starts
//   LAYER_EMPTY_FIRST  1 puts a platform without devices first
//
// The figures are from these public reports on GitHub. Those of the Max 1550 and of the integrated GPU are
// assumed.
//   MI210, MI300X  the sample results of caps-tum/mt4g
//   MI300A         ROCm/clr#106, ROCm/ROCgdb#28
//   RX 7900 XTX    ROCm/legacy-rocm-build#4360, marazmista/radeon-profile#294, ilya-zlobintsev/LACT#533
//   Arc A770       intel/compute-runtime#618
//   RX 5500 XT     clinfo in iamyounix/msimagb460_tomahawk
//   M4 Pro         clinfo in alexDickhans/field-localization
//   Mali           clinfo in bbaranoff/OrangePi5-OpenCL

#include <array>
#include <cstdio>
#include <functional>
#include <map>
#include <numeric>
#include <optional>
#include <string>
#include <string_view>

#include "layer.hpp"

namespace layer {
namespace {

constexpr cl_ulong MiB = 1U << 20U;
constexpr cl_ulong GiB = 1U << 30U;
constexpr std::string_view intel_option = "-cl-intel-greater-than-4GB-buffer-required";

struct Persona {
  std::string platform;
  std::string name;
  std::string vendor;
  cl_uint vendor_id;
  std::string extensions;
  cl_uint units;
  std::size_t group_limit;
  cl_ulong memory;
  cl_ulong max_buffer;
  cl_ulong cache;
  cl_bool unified;
  std::map<cl_device_info, std::string> extra;
};

Persona amd(const std::string& isa, const std::string& product, cl_uint units, cl_ulong memory,
            cl_ulong l1 = 32768) {
  // cl_device_topology_amd: the type (PCIe), 17 unused bytes, and then the bus, device and function.
  const std::string topology = bytes_of(cl_uint{1}) + std::string(17, '\0') + std::string{"\xC3\0\0", 3};
  return {"AMD Accelerated Parallel Processing",
          isa,
          "Advanced Micro Devices, Inc.",
          0x1002,
          "cl_khr_fp64 cl_khr_int64_base_atomics cl_amd_device_attribute_query ",
          units,
          256,
          memory,
          memory / 100 * 85,
          l1,
          CL_FALSE,
          {{CL_DEVICE_MAX_WORK_GROUP_SIZE_AMD, bytes_of(std::size_t{1024})},
           {CL_DEVICE_MAX_WORK_ITEM_SIZES, bytes_of(std::array<std::size_t, 3>{1024, 1024, 1024})},
           {CL_DEVICE_BOARD_NAME_AMD, text_bytes(product)},
           {CL_DEVICE_TOPOLOGY_AMD, topology},
           {CL_DEVICE_GLOBAL_FREE_MEMORY_AMD,
            bytes_of(std::array<std::size_t, 2>{memory / 2048, memory / 2048})}}};
}

const std::string identity = "cl_khr_pci_bus_info cl_khr_device_uuid";
const std::map<cl_device_info, std::string> address{
    {CL_DEVICE_PCI_BUS_INFO_KHR, bytes_of(cl_device_pci_bus_info_khr{0, 0x4E, 0, 0})},
    {CL_DEVICE_UUID_KHR, "0123456789abcdef"}};

Persona intel(const std::string& product, cl_uint pci_id, cl_uint eus, cl_ulong memory, cl_ulong cache) {
  const bool is_max = pci_id < 0x1000;
  Persona card{"Intel(R) OpenCL Graphics",
               "Intel(R) " + product,
               "Intel(R) Corporation",
               0x8086,
               identity + " cl_khr_int64_base_atomics cl_intel_device_attribute_query" +
                   (is_max ? " cl_khr_fp64" : ""),
               eus,
               1024,
               memory,
               is_max ? memory / 100 * 95 : 4 * GiB - 8192,
               cache,
               CL_FALSE,
               address};
  card.extra[CL_DEVICE_ID_INTEL] = bytes_of(pci_id);
  card.extra[CL_DEVICE_NUM_EUS_PER_SUB_SLICE_INTEL] = bytes_of(cl_uint{is_max ? 8U : 16U});
  return card;
}

std::optional<Persona> persona_named(const std::string& name) {
  const std::map<cl_device_info, std::string> no_line{
      {CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE, bytes_of(cl_uint{0})}};
  if (name == "mi210")
    return amd("gfx90a:sramecc+:xnack-", "AMD Instinct MI210", 104, 68'702'699'520, 16384);
  if (name == "mi300x")
    return amd("gfx942:sramecc+:xnack-", "AMD Instinct MI300X", 304, 205'822'885'888);
  if (name == "mi300a")
    return amd("gfx942:sramecc+:xnack-", "AMD Instinct MI300A", 228, 134'972'620'800);
  if (name == "rx7900")
    return amd("gfx1100", "Radeon RX 7900 XTX", 48, 25'753'026'560);
  if (name == "rx5500_mesa")
    return Persona{"Clover",
                   "AMD Radeon RX 5500 XT (navi14, LLVM 15.0.7, DRM 3.52, 6.3.9-arch1-1)",
                   "AMD",
                   0x1002,
                   "cl_khr_fp64 cl_khr_int64_base_atomics",
                   22,
                   256,
                   4 * GiB,
                   GiB,
                   0,
                   CL_FALSE,
                   no_line};
  if (name == "arc")
    return intel("Arc(TM) A770 Graphics", 0x56A0, 512, 16 * GiB, 16 * MiB);
  if (name == "ponte_vecchio")
    return intel("Data Center GPU Max 1550", 0x0BD5, 512, 64 * GiB, 192 * MiB);
  if (name == "two_stacks")
    return intel("Data Center GPU Max 1550", 0x0BD5, 1024, 128 * GiB, 384 * MiB);
  if (name == "integrated")
    return Persona{"Intel(R) OpenCL Graphics",
                   "Intel(R) UHD Graphics",
                   "Intel(R) Corporation",
                   0x8086,
                   "",
                   24,
                   256,
                   128 * MiB,
                   64 * MiB,
                   MiB / 2,
                   CL_TRUE,
                   {}};
  if (name == "apple")
    return Persona{"Apple", "Apple M4 Pro", "Apple", 0x1027F00, "",      20,
                   256,     17'179'885'568, 3 * GiB, 0,         CL_TRUE, no_line};
  if (name == "mali")
    return Persona{"ARM Platform", "Mali-LODX r0p0", "ARM",         0xA8670000, "cl_khr_fp16", 4,
                   1024,           8'055'664'640,    8'055'664'640, MiB,        CL_TRUE,       {}};
  if (name != "h100")
    return std::nullopt;
  Persona h100{"NVIDIA CUDA",
               "NVIDIA H100 80GB HBM3",
               "NVIDIA Corporation",
               0x10DE,
               identity + " cl_khr_fp64 cl_khr_int64_base_atomics cl_nv_device_attribute_query",
               132,
               1024,
               80 * GiB,
               20 * GiB,
               4 * MiB,
               CL_FALSE,
               address};
  h100.extra[CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV] = bytes_of(cl_uint{9});
  return h100;
}

cl_icd_dispatch below;
std::optional<Persona> persona;
std::map<cl_device_info, std::string> properties;
char empty_platform;

cl_platform_id empty_platform_id() {
  return reinterpret_cast<cl_platform_id>(&empty_platform);
}

cl_int list_empty_platform_first(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
  if (platforms != nullptr)
    platforms[0] = empty_platform_id();
  const cl_int status = platforms != nullptr ? below.clGetPlatformIDs(room - 1, platforms + 1, count)
                                             : below.clGetPlatformIDs(0, nullptr, count);
  if (count != nullptr)
    ++*count;
  return status;
}

cl_int list_devices(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id* devices,
                    cl_uint* count) {
  return platform == empty_platform_id() ? CL_DEVICE_NOT_FOUND
                                         : below.clGetDeviceIDs(platform, type, room, devices, count);
}

cl_int platform_info(cl_platform_id platform, cl_platform_info property, size_t room, void* value,
                     size_t* size) {
  if (platform == empty_platform_id())
    return answer(text_bytes("AMD Accelerated Parallel Processing"), room, value, size);
  if (persona && property == CL_PLATFORM_NAME)
    return answer(text_bytes(persona->platform), room, value, size);
  return below.clGetPlatformInfo(platform, property, room, value, size);
}

cl_int device_info(cl_device_id device, cl_device_info property, size_t room, void* value, size_t* size) {
  const auto posed = properties.find(property);
  return posed != properties.end() ? answer(posed->second, room, value, size)
                                   : below.clGetDeviceInfo(device, property, room, value, size);
}

// The width of a sub-group.
cl_int kernel_info(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info property, size_t room,
                   void* value, size_t* size) {
  if (property != CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE)
    return below.clGetKernelWorkGroupInfo(kernel, device, property, room, value, size);
  const std::size_t width = persona->name.starts_with("gfx9") ? 64 : persona->vendor_id == 0x8086 ? 16 : 32;
  return answer(bytes_of(width), room, value, size);
}

cl_int build_as_persona(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                        void (*notify)(cl_program, void*), void* data) {
  std::string text = options != nullptr ? options : "";
  if (source_contains(below, program, "#define TYPE_DOUBLE 1") &&
      persona->extensions.find("fp64") == std::string::npos)
    return CL_BUILD_PROGRAM_FAILURE;
  // PoCL rejects these options, as every compiler but their vendor's does.
  for (const auto& [vendor, option] : {std::pair{0x8086U, intel_option}, {0x10DEU, "-cl-nv-verbose"}})
    if (const auto at = text.find(option); at != std::string::npos && persona->vendor_id == vendor)
      text.erase(at, option.size());
  std::erase(text, '"');  // PoCL does not take a folder in quotes.
  return below.clBuildProgram(program, count, devices, text.c_str(), notify, data);
}

// PoCL has such functions, but not under the extensions' names.
void* extension_function(cl_platform_id platform, const char* name) {
  if (std::string_view{name} == "clCreateCommandQueueWithPropertiesKHR")
    return reinterpret_cast<void*>(below.clCreateCommandQueueWithProperties);
  if (std::string_view{name} == "clSetKernelArgMemPointerINTEL")
    return reinterpret_cast<void*>(below.clSetKernelArgSVMPointer);
  return below.clGetExtensionFunctionAddressForPlatform(platform, name);
}

cl_mem allocate_as_persona(cl_context context, cl_mem_flags flags, size_t size, void* host, cl_int* error) {
  if (size > persona->max_buffer)
    return refuse(CL_INVALID_BUFFER_SIZE, error);
  return below.clCreateBuffer(context, flags, size, host, error);
}

cl_int launch_as_persona(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
                         const size_t* global, const size_t* local, cl_uint waits, const cl_event* wait_list,
                         cl_event* event) {
  std::size_t limit = persona->group_limit;
  if (persona->vendor_id == 0x1002) {
    std::array<std::size_t, 3> required{};
    below.clGetKernelWorkGroupInfo(kernel, nullptr, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof required,
                                   required.data(), nullptr);
    limit = required[0] != 0 ? 1024 : limit;
    if (*global > CL_UINT_MAX)
      return CL_INVALID_GLOBAL_WORK_SIZE;
  }
  if (local != nullptr && std::accumulate(local, local + dimensions, size_t{1}, std::multiplies{}) > limit)
    return CL_INVALID_WORK_GROUP_SIZE;
  return below.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, waits, wait_list,
                                      event);
}

}  // namespace

void install_persona(cl_icd_dispatch& table) {
  below = table;
  table.clGetPlatformInfo = platform_info;
  table.clGetDeviceIDs = list_devices;
  table.clGetDeviceInfo = device_info;
  table.clGetExtensionFunctionAddressForPlatform = extension_function;
  if (const std::string line = setting("LAYER_SAY"); !line.empty())
    std::fprintf(stderr, "%s\n", line.c_str());
  if (number("LAYER_EMPTY_FIRST") != 0)
    table.clGetPlatformIDs = list_empty_platform_first;
  persona = persona_named(setting("LAYER_PERSONA"));
  if (persona) {
    properties = persona->extra;
    properties.insert({{CL_DEVICE_TYPE, bytes_of(cl_device_type{CL_DEVICE_TYPE_GPU})},
                       {CL_DEVICE_NAME, text_bytes(persona->name)},
                       {CL_DEVICE_VENDOR, text_bytes(persona->vendor)},
                       {CL_DEVICE_VENDOR_ID, bytes_of(persona->vendor_id)},
                       {CL_DEVICE_EXTENSIONS, text_bytes(persona->extensions)},
                       {CL_DEVICE_MAX_COMPUTE_UNITS, bytes_of(persona->units)},
                       {CL_DEVICE_MAX_WORK_GROUP_SIZE, bytes_of(persona->group_limit)},
                       {CL_DEVICE_GLOBAL_MEM_SIZE, bytes_of(persona->memory)},
                       {CL_DEVICE_MAX_MEM_ALLOC_SIZE, bytes_of(persona->max_buffer)},
                       {CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, bytes_of(persona->cache)},
                       {CL_DEVICE_HOST_UNIFIED_MEMORY, bytes_of(persona->unified)}});
    table.clBuildProgram = build_as_persona;
    table.clGetKernelWorkGroupInfo = kernel_info;
    table.clCreateBuffer = allocate_as_persona;
    table.clEnqueueNDRangeKernel = launch_as_persona;
  }
  if (const std::string name = setting("LAYER_NAME"); !name.empty())
    properties[CL_DEVICE_NAME] = text_bytes(name);
  if (number("LAYER_NO_IMAGES") != 0)
    properties[CL_DEVICE_IMAGE_SUPPORT] = bytes_of(cl_bool{CL_FALSE});
}

}  // namespace layer

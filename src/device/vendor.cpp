#include "device/vendor.hpp"

#include <array>
#include <charconv>
#include <cstdint>
#include <set>

#include <fmt/format.h>

#include "device/context.hpp"

namespace clsweep {
namespace {

// Spelled out, because older headers lack some of them.
constexpr cl_device_info most_sub_groups = 0x105C;
constexpr cl_device_info atomic_memory_capabilities = 0x1063;
constexpr cl_device_info khr_uuid = 0x106A;
constexpr cl_device_info khr_pci_bus_info = 0x410F;
constexpr cl_device_info nvidia_compute_capability_major = 0x4000;
constexpr cl_device_info nvidia_pci_bus = 0x4008;
constexpr cl_device_info nvidia_pci_slot = 0x4009;
constexpr cl_device_info nvidia_pci_domain = 0x400A;
constexpr cl_device_info amd_max_group_size = 0x4031;
constexpr cl_device_info amd_topology = 0x4037;
constexpr cl_device_info amd_board_name = 0x4038;
constexpr cl_device_info amd_free_memory = 0x4039;
constexpr cl_device_info intel_pci_id = 0x4251;
constexpr cl_device_info intel_eus_per_core = 0x4254;

// What AMD's compiler assumes of a kernel that states no size.
constexpr GroupSize amd_default_group_limit{256};
constexpr std::uint64_t largest_32_bit = 0xFFFF'FFFF;

using Extensions = std::set<std::string, std::less<>>;

struct PciAddress {
  cl_uint domain;
  cl_uint bus;
  cl_uint device;
  cl_uint function;
};

struct AmdTopology {
  cl_uint type;  // 1 is PCIe.
  std::array<cl_uchar, 17> unused;
  cl_uchar bus;
  cl_uchar device;
  cl_uchar function;
};

std::string pci_text(const PciAddress& address) {
  return fmt::format("{:04x}:{:02x}:{:02x}.{:x}", address.domain, address.bus, address.device,
                     address.function);
}

bool mentions(std::string_view text, std::string_view word) {
  return lower_case(text).find(word) != std::string::npos;
}

Vendor gpu_vendor(const cl::Device& device) {
  switch (device.getInfo<CL_DEVICE_VENDOR_ID>()) {
    case 0x10DE: return Vendor::nvidia;
    case 0x1002: return Vendor::amd;
    case 0x8086: return Vendor::intel;
    default: return mentions(device.getInfo<CL_DEVICE_VENDOR>(), "apple") ? Vendor::apple : Vendor::other;
  }
}

void read_standard_identity(const cl::Device& device, const Extensions& extensions, DeviceInfo& info) {
  if (extensions.contains("cl_khr_pci_bus_info"))
    if (const auto address = optional_property<PciAddress>(device, khr_pci_bus_info))
      info.pci_address = pci_text(*address);
  if (!extensions.contains("cl_khr_device_uuid"))
    return;
  using Uuid = std::array<cl_uchar, 16>;
  const Uuid uuid = optional_property<Uuid>(device, khr_uuid).value_or(Uuid{});
  if (uuid == Uuid{})
    return;
  for (std::size_t i = 0; i < uuid.size(); ++i)
    info.uuid += fmt::format("{}{:02x}", i == 4 || i == 6 || i == 8 || i == 10 ? "-" : "", uuid[i]);
}

// OpenCL C 2.0 requires such atomics, and 3.0 makes them optional again.
std::string ordering_standard_of(const cl::Device& device, const DeviceInfo& info) {
  constexpr cl_bitfield acquire_release_on_device = 1U << 1U | 1U << 5U;
  if (info.opencl_version.starts_with("OpenCL 2."))
    return device.getInfo<CL_DEVICE_OPENCL_C_VERSION>().starts_with("OpenCL C 2.") ? "CL2.0" : "";
  const auto offered = info.opencl_version.starts_with("OpenCL 1.")
                           ? std::nullopt
                           : optional_property<cl_bitfield>(device, atomic_memory_capabilities);
  return (offered.value_or(0) & acquire_release_on_device) == acquire_release_on_device ? "CL3.0" : "";
}

void know_nvidia(const cl::Device& device, const Extensions& extensions, DeviceInfo& info) {
  info.unit_name = "SMs";
  info.max_groups = Workgroups{largest_32_bit / 2};
  if (!extensions.contains("cl_nv_device_attribute_query"))
    return;
  // Cache policies came with Ampere.
  info.accepts_ptx =
      has_nvidia_compiler(info) && optional_property<cl_uint>(device, nvidia_compute_capability_major) >= 8U;
  if (!info.pci_address.empty())
    return;
  const auto bus = optional_property<cl_uint>(device, nvidia_pci_bus);
  const auto slot = optional_property<cl_uint>(device, nvidia_pci_slot);
  if (bus && slot)
    info.pci_address = pci_text(
        {optional_property<cl_uint>(device, nvidia_pci_domain).value_or(0), *bus, *slot >> 3U, *slot & 7U});
}

// "Radeon RX 5500 XT (radeonsi, navi14, LLVM 15.0.7, DRM 3.49, 6.1.0)" changes with every update. Its chip
// stays, since many models are called just "Radeon Graphics".
std::string without_mesa_versions(const std::string& name) {
  const std::size_t bracket = name.rfind(" (", name.find("DRM "));
  if (bracket == std::string::npos || name.find("DRM ", bracket) == std::string::npos)
    return name;
  const auto parts = split(lower_case(name.substr(bracket + 2)), ",)");
  const std::string& chip = parts[parts.size() > 1 && parts[0] == "radeonsi" ? 1 : 0];
  return name.substr(0, bracket) + (chip.find(' ') == std::string::npos ? " (" + chip + ")" : "");
}

void know_amd(const cl::Device& device, const Extensions& extensions, DeviceInfo& info) {
  if (info.name.starts_with("gfx"))
    info.architecture = split(info.name, ": ").front();
  info.ecc.reset();                                         // The driver always denies it.
  info.cache_line = std::max(info.cache_line, Bytes{128});  // Many say 64 of an L2 with lines of 128.
  // From gfx10 (RDNA) on, AMD's driver counts workgroup processors, of two CUs each.
  info.unit_name = info.name.starts_with("gfx1") ? "WGPs" : "CUs";
  info.max_work_items = WorkItems{largest_32_bit};
  if (!extensions.contains("cl_amd_device_attribute_query"))
    return;
  if (const auto limit = optional_property<std::size_t>(device, amd_max_group_size))
    info.max_group_size = std::max(info.max_group_size, GroupSize{*limit});
  if (const auto board = optional_property<std::array<char, 256>>(device, amd_board_name))
    info.name = product_name(info.name, {board->data(), board->size()});
  const auto topology = optional_property<AmdTopology>(device, amd_topology);
  if (info.pci_address.empty() && topology && topology->type == 1) {
    info.pci_address = pci_text({0, topology->bus, topology->device, topology->function});
    info.address_use = AddressUse::unproven;
  }
  // The total and the largest block, in KiB.
  if (const auto free = optional_property<std::array<std::size_t, 2>>(device, amd_free_memory))
    if (free->front() > 0)
      info.free_memory = KiB * free->front();
}

void know_intel(const cl::Device& device, const Extensions& extensions, DeviceInfo& info) {
  if (!is_mesa(info))
    info.unit_name = "EUs";
  info.max_groups = Workgroups{largest_32_bit};
  if (!extensions.contains("cl_intel_device_attribute_query"))
    return;
  // Only the Max series, whose PCI ids start with 0B, has stacks. One has at most 512 EUs.
  if (optional_property<cl_uint>(device, intel_pci_id).value_or(0) >> 8U == 0x0B) {
    // It has no images, and the OpenCL C 3.0 header of some drivers does not compile without them.
    if (!info.ordering_standard.empty())
      info.ordering_standard = "CL2.0";
    info.stacks = divide_up(info.compute_units.value, 512);
    info.address_use = info.stacks > 1 ? AddressUse::own : AddressUse::unproven;
  }
  if (const auto eus = optional_property<cl_uint>(device, intel_eus_per_core); eus > 1U) {
    info.reported_units = info.compute_units;
    info.compute_units = ComputeUnits{divide_up(info.compute_units.value, *eus)};
  }
}

}  // namespace

std::string product_name(std::string_view name, std::string_view board) {
  // AMD's standard name is only the instruction set, such as gfx90a.
  const std::string product = tidy_text(board);
  return product.empty() ? without_mesa_versions(tidy_text(name)) : product;
}

void apply_vendor_knowledge(const cl::Device& device, DeviceInfo& info) {
  info.name = product_name(info.name, "");
  const auto names = split(tidy_text(device.getInfo<CL_DEVICE_EXTENSIONS>()), " ");
  const Extensions extensions(names.begin(), names.end());
  info.has_fp64 = extensions.contains("cl_khr_fp64");
  info.has_64_bit_atomics = extensions.contains("cl_khr_int64_base_atomics");
  info.ordering_standard = ordering_standard_of(device, info);
  info.has_sub_groups =
      extensions.contains("cl_khr_subgroups") ||
      (info.ordering_standard == "CL3.0" && optional_property<cl_uint>(device, most_sub_groups) > 0U);
  read_standard_identity(device, extensions, info);
  // Mesa's software renderer may call itself a GPU.
  if (mentions(info.name, "llvmpipe"))
    info.kind = DeviceKind::cpu;
  // A CPU runtime's vendor id need not be the processor's, and nothing below holds for a CPU.
  if (info.kind == DeviceKind::cpu) {
    info.shares_host_memory = true;
    return;
  }
  if (info.kind != DeviceKind::gpu)
    return;
  info.vendor = gpu_vendor(device);
  if (info.vendor == Vendor::nvidia)
    know_nvidia(device, extensions, info);
  else if (info.vendor == Vendor::amd)
    know_amd(device, extensions, info);
  else if (info.vendor == Vendor::intel)
    know_intel(device, extensions, info);
}

bool needs_required_group_size(const DeviceInfo& device, GroupSize size) {
  return device.vendor == Vendor::amd && size > amd_default_group_limit;
}

std::optional<std::uint64_t> registers_in_log(std::string_view log, std::string_view function) {
  constexpr std::string_view lead = "Used ";
  const std::size_t at = log.find(lead, log.find(fmt::format("entry function '{}'", function)));
  std::uint64_t count = 0;
  if (at != std::string_view::npos)
    std::from_chars(log.data() + at + lead.size(), log.data() + log.size(), count);
  return count > 0 ? std::optional{count} : std::nullopt;
}

std::string vendor_build_options(const DeviceInfo& device) {
  // Intel's compiler may otherwise address a buffer with 32-bit offsets. Other compilers reject the option.
  const bool large_intel_buffers =
      device.vendor == Vendor::intel && !is_mesa(device) && device.max_buffer > GiB * 4;
  return large_intel_buffers ? " -cl-intel-greater-than-4GB-buffer-required" : "";
}

std::string_view cache_name(std::string_view architecture, Bytes footprint) {
  // Each bound lies between the largest cache of one level and the smallest of the next.
  const bool is_rdna = architecture.starts_with("gfx1") && !architecture.starts_with("gfx125");
  const bool is_mi300 = architecture.starts_with("gfx94") || architecture.starts_with("gfx95");
  if (!is_rdna && !architecture.starts_with("gfx9"))
    return "";
  if (footprint <= KiB * 48)
    return is_rdna ? "L0" : "L1";
  if (is_rdna && footprint <= KiB * 320)
    return "L1";
  if (footprint <= MiB * 10)
    return "L2";
  return footprint <= MiB * (is_mi300 ? 320 : is_rdna ? 160 : 0) ? "Infinity Cache" : "";
}

bool runs_on_host_pages(const DeviceInfo& device) {
  return device.kind == DeviceKind::cpu && !is_mesa(device) && !is_simulator(device);
}

bool has_nvidia_compiler(const DeviceInfo& device) {
  return device.vendor == Vendor::nvidia && mentions(device.platform, "nvidia");
}

bool crashes_on_atomics(const DeviceInfo& device) {
  return device.kind == DeviceKind::cpu && mentions(device.platform, "clover");
}

bool is_simulator(const DeviceInfo& device) {
  return mentions(device.platform, "oclgrind");
}

bool is_mesa(const DeviceInfo& device) {
  return mentions(device.platform, "rusticl") || mentions(device.platform, "clover");
}

}  // namespace clsweep

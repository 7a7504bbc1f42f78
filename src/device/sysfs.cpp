#include "device/management.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include <fmt/format.h>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/os/os.hpp"
#include "base/text.hpp"

namespace clsweep {
namespace {

namespace fs = std::filesystem;

// Why a fact cannot be given.
struct Unknown : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Runs `step`, and says why it gave up, if it did.
std::string why_not(const std::function<void()>& step) {
  try {
    step();
    return "";
  } catch (const Unknown& unknown) {
    return unknown.what();
  }
}

fs::path sysfs_root() {
  return os::variable("CLSWEEP_SYSFS").value_or("/sys");
}

fs::path pci_folder(const std::string& address) {
  return sysfs_root() / "bus/pci/devices" / address;
}

std::vector<fs::path> entries_in(const fs::path& folder, std::string_view prefix = "") {
  std::vector<fs::path> found;
  std::error_code error;
  for (fs::directory_iterator entry{folder, error}; entry != fs::directory_iterator{}; entry.increment(error))
    if (entry->path().filename().string().starts_with(prefix))
      found.push_back(entry->path());
  return found;
}

std::optional<std::string> attribute(const fs::path& file) {
  try {
    return read_file(file, KiB * 64);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

// From the line "KEY NUMBER", or with no key "NUMBER". A line that lacks its end may have lost digits too.
std::optional<std::uint64_t> number_in(const std::optional<std::string>& text, std::string key = "") {
  key += key.empty() ? "" : " ";
  const std::vector<std::string> lines = split(text.value_or(""), "\n");
  for (std::size_t i = 0; i + 1 < lines.size(); ++i)
    if (lines[i].starts_with(key))
      return number_from<std::uint64_t>(std::string_view{lines[i]}.substr(key.size()));
  return std::nullopt;
}

void read_power_limit(DeviceInfo& device, const char* file) {
  if (const auto monitors = entries_in(pci_folder(device.pci_address) / "hwmon"); monitors.size() == 1)
    if (const auto microwatts = number_in(attribute(monitors.front() / file)); microwatts > 0U)
      device.power_limit = Watts{static_cast<double>(*microwatts) / 1e6};
}

// The device's folder in the topology of AMD's compute driver. Nodes that a job may not use cannot be read,
// by us or by OpenCL.
fs::path match_amd_node(DeviceInfo& device) {
  std::vector<std::pair<fs::path, std::string>> matches;
  std::uint64_t target = 0;
  for (const fs::path& node : entries_in(sysfs_root() / "class/kfd/kfd/topology/nodes")) {
    const auto properties = attribute(node / "properties");
    if (!properties || number_in(properties, "simd_count") == 0U)
      continue;
    const auto domain = number_in(properties, "domain");
    const auto place = number_in(properties, "location_id");
    if (!domain || !place)
      throw Unknown("a node of the KFD topology has no PCI address");
    const std::string in_domain =
        fmt::format(":{:02x}:{:02x}.{:x}", *place >> 8U, (*place >> 3U) & 31U, *place & 7U);
    const std::string address = fmt::format("{:04x}{}", *domain, in_domain);
    if (device.address_use == AddressUse::own ? device.pci_address == address
                                              : device.pci_address.ends_with(in_domain)) {
      matches.emplace_back(node, address);
      target = number_in(properties, "gfx_target_version").value_or(0);
    }
  }
  if (matches.empty())
    throw Unknown("the KFD topology in sysfs has no GPU at this PCI address");
  if (matches.size() > 1) {
    device.address_use = AddressUse::shared;
    throw Unknown("several GPUs have this PCI address, in domains that the driver does not give");
  }
  device.pci_address = matches.front().second;
  device.address_use = AddressUse::own;
  if (target > 0)
    device.architecture = fmt::format("gfx{}{}{:x}", target / 10000, target / 100 % 100, target % 100);
  return matches.front().first;
}

// What a pin carries in one cycle of the clock that AMD's driver reports. The kind of memory is not in sysfs,
// so only chips that come with one kind are listed.
unsigned transfers_a_clock(const std::string& chip) {
  const auto is_among = [&](std::string_view chips) {
    return std::ranges::count(split(chips, " "), chip) > 0;
  };
  if (is_among("gfx900 gfx906 gfx908 gfx90a"))
    return 2;  // HBM2 and HBM2e
  if (is_among("gfx940 gfx941 gfx942"))
    return 4;  // HBM3
  if (is_among("gfx1010 gfx1012 gfx1030 gfx1031 gfx1032 gfx1034"))
    return 16;  // GDDR6
  throw Unknown(fmt::format("the memory of {} has a data rate that clsweep does not know",
                            chip.empty() ? "this chip" : chip));
}

void read_amd_pins(DeviceInfo& device, const fs::path& node) {
  const auto bank = attribute(node / "mem_banks/0/properties");
  const std::uint64_t bits = number_in(bank, "width").value_or(0);
  const std::uint64_t clock = number_in(bank, "mem_clk_max").value_or(0);
  if (bits < 32 || bits > 16384 || bits % 32 != 0 || clock < 400 || clock > 4000)
    throw Unknown("the KFD topology gives no plausible memory clock and width");
  device.memory_clock = Megahertz{clock};
  // Before Linux 6.10 (commit f6f49dda49db, also in stable and out-of-tree drivers) amdgpu misread the width
  // in the video BIOS of some newer boards, which it does not name. On Linux 7.1 a 192-bit RX 9070 GRE still
  // shows 256 bits (ilya-zlobintsev/LACT#1166). So no version of the kernel is proof of a right width.
  if (device.architecture.starts_with("gfx11") || device.architecture.starts_with("gfx120"))
    throw Unknown("amdgpu gives a wrong bus width for some RDNA 3 and 4 cards");
  const unsigned transfers = transfers_a_clock(device.architecture);
  // A partition reports the width of the whole card.
  if (transfers == 4 && attribute(pci_folder(device.pci_address) / "current_compute_partition") != "SPX\n")
    throw Unknown("it may be a partition, with an unknown share of the card");
  device.pin_bandwidth = Gbps{static_cast<double>(clock * bits * transfers) / 8 / 1e3};
}

// Either the reasons that hold now, or a total that grows while the card is throttled.
struct ThrottleState {
  bool now = false;
  std::uint64_t count = 0;
};

// Fields are in the host's byte order.
template <class Number>
Number metrics_field(std::string_view table, std::size_t offset) {
  Number number{};
  if (offset + sizeof number > table.size())
    throw Unknown("gpu_metrics is missing or cut short");
  std::memcpy(&number, &table[offset], sizeof number);
  return number;
}

// An MI300 counts the time for which each cause has throttled it: the processor's heat signal, the power
// limit, and the heat of the socket, the voltage regulator and the memory.
constexpr std::size_t throttle_causes = 5;

// The driver leaves all ones in what it does not fill in.
template <class Number>
std::optional<std::uint64_t> throttle_counter(std::string_view table, std::size_t offset) {
  const auto count = metrics_field<Number>(table, offset);
  return count == ~Number{0} ? std::nullopt : std::optional<std::uint64_t>{count};
}

using ThrottleCounters = std::array<std::optional<std::uint64_t>, throttle_causes>;

// Version 1.9 is a count of attributes and then, with no padding, each one's 64-bit key and values. Drivers
// differ in the attributes and in their types. The layout is that of amdgpu's kgd_pp_interface.h and
// smu_cmn.h, and AMD SMI's rocm_smi_dyn_gpu_metrics.cc reads it so.
ThrottleCounters listed_counters(std::string_view table) {
  constexpr std::uint64_t first_cause = 10;
  constexpr std::uint64_t unsigned_32 = 4;  // Types run u8, s8, u16 and so on to s64.
  constexpr std::uint64_t unsigned_64 = 6;
  ThrottleCounters counters;
  std::size_t offset = 8;
  for (auto left = metrics_field<std::uint32_t>(table, 4); left > 0; --left) {
    const auto key = metrics_field<std::uint64_t>(table, offset);
    const std::uint64_t values = key & 0x3FFU;
    const std::uint64_t id = (key >> 10U) & 0x3FFU;
    const std::uint64_t type = (key >> 20U) & 0xFU;
    const bool is_cause = id >= first_cause && id < first_cause + throttle_causes;
    if (type > unsigned_64 + 1 || (is_cause && (values != 1 || (type != unsigned_32 && type != unsigned_64))))
      throw Unknown("gpu_metrics has an attribute of a type that clsweep does not read");
    offset += sizeof key;
    if (is_cause)
      counters.at(id - first_cause) = type == unsigned_32 ? throttle_counter<std::uint32_t>(table, offset)
                                                          : throttle_counter<std::uint64_t>(table, offset);
    offset += values << (type / 2);
  }
  if (offset != table.size())
    throw Unknown("the attributes of gpu_metrics do not add up to its size");
  return counters;
}

// gpu_metrics opens with its size and its version.
ThrottleState amd_throttle_state(const DeviceInfo& device) {
  std::string table = attribute(pci_folder(device.pci_address) / "gpu_metrics").value_or("");
  const std::size_t size = metrics_field<std::uint16_t>(table, 0);
  const std::string version =
      fmt::format("{}.{}", metrics_field<std::uint8_t>(table, 2), metrics_field<std::uint8_t>(table, 3));
  if (table.size() < size)
    throw Unknown("gpu_metrics is missing or cut short");
  table.resize(size);
  if (version == "1.3" && size == 120) {
    const std::uint64_t reasons = metrics_field<std::uint64_t>(table, 112);
    if (reasons == ~std::uint64_t{0})
      throw Unknown("gpu_metrics leaves out the reasons");
    constexpr std::uint64_t power_current_and_heat = 0xFFFF'00FF'00FF;
    // From RDNA 3 on, the hot spot is given as a reason even at rest.
    const bool trusts_hot_spot =
        device.architecture.starts_with("gfx9") || device.architecture.starts_with("gfx10");
    return {.now =
                (reasons & power_current_and_heat & ~(trusts_hot_spot ? 0 : std::uint64_t{1} << 36U)) != 0};
  }
  ThrottleCounters counters;
  if (version == "1.9") {
    counters = listed_counters(table);
  } else if ((version == "1.6" || version == "1.7" || version == "1.8") && size >= 1664) {
    // A shorter table had the number 1.6 for a while.
    for (std::size_t cause = 0; cause < throttle_causes; ++cause)
      counters.at(cause) = throttle_counter<std::uint32_t>(table, (version == "1.6" ? 36 : 44) + 4 * cause);
  } else {
    throw Unknown(fmt::format("gpu_metrics has version {} and {} bytes, a layout that clsweep does not read",
                              version, size));
  }
  if (counters == ThrottleCounters{})
    throw Unknown("gpu_metrics leaves out the reasons");
  ThrottleState state;
  for (const auto& counter : counters)
    state.count += counter.value_or(0);
  return state;
}

// Where i915, or else xe, keeps the state of each stack or engine group. The first is the one that computes.
fs::path intel_status_file(const DeviceInfo& device, int stack) {
  const fs::path card = pci_folder(device.pci_address);
  for (const fs::path& drm : entries_in(card / "drm", "card"))
    if (!entries_in(drm / "gt").empty())
      return drm / fmt::format("gt/gt{}/throttle_reason_status", stack);
  return card / fmt::format("tile{0}/gt{0}/freq0/throttle/status", stack);
}

ThrottleState throttle_state(const DeviceInfo& device) {
  if (device.vendor == Vendor::amd)
    return amd_throttle_state(device);
  const auto status = number_in(attribute(intel_status_file(device, 0)));
  if (!status || status > 1U)
    throw Unknown("the kernel driver gives no throttle status in sysfs");
  return {.now = status == 1U};
}

void match_intel_card(DeviceInfo& device) {
  const auto has_stack = [&](int stack) {
    return !entries_in(intel_status_file(device, stack).parent_path()).empty();
  };
  if (device.address_use == AddressUse::unproven && has_stack(0))
    device.address_use = has_stack(1) ? AddressUse::shared : AddressUse::own;
  if (device.address_use == AddressUse::shared || device.stacks > 1)
    throw Unknown("the card has several stacks at one PCI address");
}

}  // namespace

void add_sysfs_facts(DeviceInfo& device) {
  if (device.vendor != Vendor::amd && device.vendor != Vendor::intel)
    return;
  fs::path amd_node;
  device.why_no_pin = device.why_no_throttling = why_not([&] {
    if (!os::this_system().has_sysfs)
      throw Unknown("for this vendor it is read on Linux only");
    if (device.pci_address.empty())
      throw Unknown("the driver gives no PCI address");
    if (device.address_use == AddressUse::shared)
      throw Unknown("several devices have this PCI address");
    if (device.vendor == Vendor::amd)
      amd_node = match_amd_node(device);
    else
      match_intel_card(device);
  });
  if (!device.why_no_pin.empty())
    return;
  read_power_limit(device, device.vendor == Vendor::amd ? "power1_cap" : "power1_max");
  device.why_no_throttling = why_not([&] { throttle_state(device); });
  device.why_no_pin = device.vendor == Vendor::amd ? why_not([&] { read_amd_pins(device, amd_node); })
                                                   : "Intel's kernel drivers do not give the memory's width";
}

std::function<bool()> sysfs_throttling(const DeviceInfo& device) {
  ThrottleState state;
  if ((device.vendor != Vendor::amd && device.vendor != Vendor::intel) || !device.why_no_throttling.empty() ||
      !why_not([&] { state = throttle_state(device); }).empty())
    return nullptr;
  return [device, state]() mutable {
    const std::uint64_t count = state.count;
    return why_not([&] { state = throttle_state(device); }).empty() && (state.now || state.count > count);
  };
}

}  // namespace clsweep

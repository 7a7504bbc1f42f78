// Telemetry from folders of mock files. Widths and clocks are those that real cards reported: the MI300X's in
// a dump of its KFD node, the MI210's in caps-tum/mt4g, and the RX 7900 XTX's in
// marazmista/radeon-profile#294. The RX 5500 XT's are its specification's.

#include <cstring>
#include <filesystem>
#include <fstream>
#include <random>
#include <utility>

#include <fmt/format.h>

#include "device/management.hpp"
#include "support/catch.hpp"

namespace clsweep {
namespace {

namespace fs = std::filesystem;

struct Card {
  unsigned target;
  unsigned bits;
  unsigned clock;
  double data_sheet_gbps;
};
constexpr Card mi300x{90402, 8192, 1300, 5300};
constexpr Card mi210{90010, 4096, 1600, 1638};
constexpr Card rx5500xt{100102, 128, 875, 224};
constexpr Card rx7900xtx{110000, 384, 1249, 960};

template <class Number>
std::string bytes_of(Number number) {
  return {reinterpret_cast<const char*>(&number), sizeof number};
}

// An attribute of gpu_metrics 1.9, in a unit that is not zero. Types 2, 4 and 6 have 16, 32 and 64 bits.
template <class Number>
std::string listed(std::uint64_t id, std::uint64_t type, Number value, std::uint64_t values = 1) {
  std::string bytes = bytes_of(std::uint64_t{10} << 24U | type << 20U | id << 10U | values);
  for (std::uint64_t i = 0; i < values; ++i)
    bytes += bytes_of(value);
  return bytes;
}

constexpr const char* card_folder = "bus/pci/devices/0000:c3:00.0/";
constexpr const char* bank_file = "class/kfd/kfd/topology/nodes/1/mem_banks/0/properties";

struct MockSysfs {
  MockSysfs() {
    setenv("CLSWEEP_SYSFS", root.c_str(), 1);
    write("class/kfd/kfd/topology/nodes/0/properties",
          "cpu_cores_count 24\nsimd_count 0\nlocation_id 0\ndomain 0\n");
  }
  MockSysfs(const MockSysfs&) = delete;
  MockSysfs& operator=(const MockSysfs&) = delete;
  ~MockSysfs() {
    std::error_code ignored;
    fs::remove_all(root, ignored);
  }

  void write(const fs::path& file, const std::string& content) const {
    fs::create_directories((root / file).parent_path());
    std::ofstream{root / file, std::ios::binary} << content;
  }

  [[nodiscard]] std::string read(const fs::path& file) const {
    std::ifstream stream{root / file, std::ios::binary};
    return {std::istreambuf_iterator{stream}, {}};
  }

  void write_card(const std::string& file, const std::string& content) const {
    write(card_folder + file, content);
  }

  // At c3:00.0 of the domain.
  void add(Card card, unsigned domain = 0) const {
    const std::string node = fmt::format("class/kfd/kfd/topology/nodes/{}/", domain + 1);
    write(node + "properties",
          fmt::format("simd_count 416\ngfx_target_version {}\nlocation_id {}\ndomain {}\n", card.target,
                      0xC300, domain));
    write(node + "mem_banks/0/properties",
          fmt::format("heap_type 1\nflags 0\nwidth {}\nmem_clk_max {}\n", card.bits, card.clock));
    if (card.target == mi300x.target)
      write(fmt::format("bus/pci/devices/{:04x}:c3:00.0/current_compute_partition", domain), "SPX\n");
  }

  void write_metrics(unsigned version, std::size_t size, std::size_t offset, std::uint64_t value) const {
    std::string table(size, '\0');
    const auto header = static_cast<std::uint32_t>(size | version / 10 << 16U | version % 10 << 24U);
    std::memcpy(table.data(), &header, sizeof header);
    std::memcpy(&table[offset], &value, sizeof value);
    write_card("gpu_metrics", table);
  }

  void write_list(std::uint32_t count, const std::string& attributes) const {
    write_card("gpu_metrics", bytes_of(static_cast<std::uint16_t>(8 + attributes.size())) + "\x01\x09" +
                                  bytes_of(count) + attributes);
  }

  fs::path root = fs::temp_directory_path() / fmt::format("clsweep-sysfs-{}", std::random_device{}());
};

DeviceInfo looked_up(Vendor vendor = Vendor::amd, AddressUse use = AddressUse::unproven) {
  DeviceInfo device{.pci_address = "0000:c3:00.0", .address_use = use, .vendor = vendor};
  add_management_facts(device);
  return device;
}

bool gives_no_pin_because(std::string_view words) {
  const DeviceInfo device = looked_up();
  UNSCOPED_INFO(device.why_no_pin);
  return !device.pin_bandwidth && device.why_no_pin.find(words) != std::string::npos;
}

}  // namespace

TEST_CASE_METHOD(MockSysfs, "AMD's cards give their data sheets' bandwidth") {
  const Card card = GENERATE(mi300x, mi210, rx5500xt);
  add(card);
  write_card("hwmon/hwmon3/power1_cap", "300000000\n");
  const DeviceInfo device = looked_up();
  CHECK(std::abs(device.pin_bandwidth.value().value / card.data_sheet_gbps - 1) < 0.01);
  CHECK((device.memory_clock == Megahertz{card.clock} && device.power_limit == Watts{300}));
  CHECK((device.address_use == AddressUse::own && device.why_no_pin.empty()));
}

TEST_CASE_METHOD(MockSysfs, "a file that is cut short anywhere gives no pin bandwidth") {
  add(mi300x);
  for (const std::string& file :
       {std::string{bank_file}, std::string{"class/kfd/kfd/topology/nodes/1/properties"},
        card_folder + std::string{"current_compute_partition"}}) {
    const std::string whole = read(file);
    for (std::size_t length = 0; length < whole.size(); ++length) {
      write(file, whole.substr(0, length));
      const DeviceInfo device = looked_up();
      REQUIRE((!device.pin_bandwidth && !device.why_no_pin.empty()));
    }
    write(file, whole);
  }
  CHECK(looked_up().pin_bandwidth);
}

TEST_CASE_METHOD(MockSysfs, "odd figures, unknown chips and partitions give no pin bandwidth") {
  CHECK(gives_no_pin_because("no GPU at this PCI address"));
  add({90500, 8192, 2000, 8000});
  CHECK(gives_no_pin_because("gfx950"));
  add({100305, 128, 2400, 77});
  CHECK(gives_no_pin_because("gfx1035"));
  add(mi300x);
  write_card("current_compute_partition", "CPX\n");
  CHECK(gives_no_pin_because("partition"));
  add(mi210);
  for (const char* bank : {"width 0\nmem_clk_max 1600\n", "width 4096\nmem_clk_max 100\n",
                           "width -4096\nmem_clk_max 1600\n", "width 4096\nmem_clk_max 1600 MHz\n",
                           "width 4096\nmem_clk_max 99999999999999999999999\n", "\xFF\n"}) {
    write(bank_file, bank);
    CHECK(gives_no_pin_because("plausible"));
  }
  fs::remove(root / bank_file);
  fs::create_directory(root / bank_file);
  CHECK(gives_no_pin_because("plausible"));
}

TEST_CASE_METHOD(MockSysfs, "RDNA 3 and 4, whose width may be wrong, give a clock but no pin bandwidth") {
  constexpr Card rx9070gre{120001, 256, 1125, 432};  // It has 192 bits.
  for (const Card card : {rx7900xtx, rx9070gre}) {
    add(card);
    CHECK(gives_no_pin_because("wrong bus width"));
    CHECK(looked_up().memory_clock == Megahertz{card.clock});
  }
}

TEST_CASE_METHOD(MockSysfs, "cards that differ only in their PCI domain lend each other nothing") {
  add(mi300x, 2);
  SECTION("a job that may use one of them learns its domain") {
    fs::create_directories(root / "class/kfd/kfd/topology/nodes/1/properties");  // It cannot be read.
    const DeviceInfo device = looked_up();
    CHECK((device.pci_address == "0002:c3:00.0" && device.address_use == AddressUse::own &&
           device.pin_bandwidth));
  }
  SECTION("with two the match is ambiguous, unless the driver gave the domain") {
    add(mi210, 0);
    write_metrics(13, 120, 112, 1);
    CHECK(gives_no_pin_because("several GPUs"));
    CHECK(looked_up().address_use == AddressUse::shared);
    CHECK_FALSE(ThrottleMonitor{looked_up()}.throttled());
    CHECK(looked_up(Vendor::amd, AddressUse::own).memory_clock == Megahertz{1600});
  }
}

TEST_CASE_METHOD(MockSysfs, "power, current and heat throttle, but not the hot spot of an idle RDNA 3") {
  const auto throttled = [&](Card card, std::uint64_t reasons) {
    add(card);
    write_metrics(13, 120, 112, reasons);
    return ThrottleMonitor{looked_up()}.throttled();
  };
  constexpr std::uint64_t hot_spot = 1ULL << 36U;
  CHECK_FALSE(throttled(rx7900xtx, hot_spot));
  for (const unsigned bit : {0U, 16U, 34U})
    CHECK(throttled(rx7900xtx, hot_spot | 1ULL << bit));
  CHECK(throttled(mi210, hot_spot));
  CHECK_FALSE(throttled(mi210, 0));
  CHECK_FALSE(throttled(mi210, ~0ULL));
  CHECK_FALSE(looked_up().why_no_throttling.empty());
}

TEST_CASE_METHOD(MockSysfs, "an MI300 is throttled while a count rises") {
  add(mi300x);
  const unsigned version = GENERATE(16U, 17U, 18U);
  const std::size_t ticks = version == 16 ? 32 : 40;
  write_metrics(version, 2208, ticks + 8, 500);
  const ThrottleMonitor monitor{looked_up()};
  CHECK_FALSE(monitor.throttled());
  write_metrics(version, 2208, ticks + 8, 501);
  CHECK(monitor.throttled());
  CHECK_FALSE(monitor.throttled());
  write_card("gpu_metrics", "");
  CHECK_FALSE(monitor.throttled());
  write_metrics(version, 2208, ticks, 9000);
  CHECK_FALSE(monitor.throttled());
}

TEST_CASE_METHOD(MockSysfs, "in a list of attributes, only the counts of throttled time throttle") {
  add(mi300x);
  const std::uint64_t cause = GENERATE(10U, 11U, 12U, 13U, 14U);
  const bool is_wide = GENERATE(false, true);
  const auto write_counts = [&](std::uint32_t ticks, std::uint32_t throttled) {
    // A count of 64 bits rises in its upper half.
    write_list(
        6, listed(0, 2, std::uint16_t{45}) + listed(9, 4, ticks) + listed(700, 1, std::int8_t{-1}, 3) +
               (is_wide ? listed(cause, 6, std::uint64_t{throttled} << 32U) : listed(cause, 4, throttled)) +
               listed(15, 4, ticks) + listed(43, 6, std::uint64_t{ticks}, 8));
  };
  write_counts(1000, 500);
  const ThrottleMonitor monitor{looked_up()};
  write_counts(2000, 500);
  CHECK_FALSE(monitor.throttled());
  write_counts(3000, 501);
  CHECK(monitor.throttled());
  CHECK_FALSE(monitor.throttled());
}

TEST_CASE_METHOD(MockSysfs, "a list of attributes that is not understood whole gives no throttling") {
  add(mi300x);
  const auto why = [&](std::uint32_t count, const std::string& attributes) {
    write_list(count, attributes);
    return looked_up().why_no_throttling;
  };
  const std::string power = listed(11, 4, std::uint32_t{7});
  CHECK(why(1, power).empty());
  CHECK(why(~0U, power) == "gpu_metrics is missing or cut short");
  CHECK(why(1, power + power) == "the attributes of gpu_metrics do not add up to its size");
  CHECK(why(1, listed(11, 4, ~0U)) == "gpu_metrics leaves out the reasons");
  CHECK(why(1, listed(9, 4, 7U)) == "gpu_metrics leaves out the reasons");
  for (const std::string& odd : {listed(0, 8, 7U), listed(12, 2, std::uint16_t{7}), listed(12, 4, 7U, 2)})
    CHECK(why(2, power + odd) == "gpu_metrics has an attribute of a type that clsweep does not read");
}

TEST_CASE_METHOD(MockSysfs, "metrics of an unknown version, or cut short, are not read") {
  add(mi210);
  for (const auto& [version, size] :
       {std::pair{20U, 2208U}, {15U, 360U}, {16U, 384U}, {13U, 128U}, {22U, 128U}}) {
    write_metrics(version, size, 112, 1);
    CHECK(looked_up().why_no_throttling.find(fmt::format("version {}.{}", version / 10, version % 10)) !=
          std::string::npos);
  }
  write_metrics(13, 120, 112, 1);
  const std::string whole = read(card_folder + std::string{"gpu_metrics"});
  for (std::size_t length = 0; length < whole.size(); ++length) {
    write_card("gpu_metrics", whole.substr(0, length));
    const DeviceInfo device = looked_up();
    REQUIRE((device.why_no_throttling == "gpu_metrics is missing or cut short" && device.pin_bandwidth));
  }
}

TEST_CASE_METHOD(MockSysfs, "Intel's two kernel drivers give throttling, and no pin bandwidth") {
  const std::string status =
      GENERATE("drm/card1/gt/gt0/throttle_reason_status", "tile0/gt0/freq0/throttle/status");
  write_card("hwmon/hwmon2/power1_max", "190000000\n");
  write_card(status, "0\n");
  const DeviceInfo device = looked_up(Vendor::intel, AddressUse::own);
  CHECK((!device.pin_bandwidth && !device.why_no_pin.empty() && device.power_limit == Watts{190}));
  const ThrottleMonitor monitor{device};
  CHECK_FALSE(monitor.throttled());
  write_card(status, "1\n");
  CHECK(monitor.throttled());
  write_card(status, "yes\n");
  CHECK_FALSE(monitor.throttled());
  CHECK_FALSE(looked_up(Vendor::intel, AddressUse::own).why_no_throttling.empty());
}

TEST_CASE_METHOD(MockSysfs, "a Max card's address is a stack's own only if there is no second stack") {
  CHECK(looked_up(Vendor::intel).address_use == AddressUse::unproven);
  write_card("drm/card0/gt/gt0/throttle_reason_status", "1\n");
  CHECK(looked_up(Vendor::intel).address_use == AddressUse::own);
  write_card("drm/card0/gt/gt1/throttle_reason_status", "0\n");
  const DeviceInfo stack = looked_up(Vendor::intel);
  CHECK((stack.address_use == AddressUse::shared && !ThrottleMonitor{stack}.throttled()));
}

}  // namespace clsweep

// Stands in for libnvidia-ml.so.1, with the figures of an H100 at the h100 persona's address.
//   NVML_REASONS    the bits of the reasons for lowered clocks
//   NVML_REASONS_BY  the one name that answers for them, Throttle or Event; "none" for neither
//   NVML_PROCESSES  how many processes are using the card
//   NVML_MIG        1 if it is divided
//   NVML_PCI        its address, if not the persona's

#include <array>
#include <cstdint>
#include <string>

#include "layer.hpp"

namespace {

constexpr int not_found = 6;
char card;

template <class Value>
int give(const void* handle, Value* result, std::uint64_t value) {
  *result = static_cast<Value>(value);
  return handle == &card ? 0 : not_found;
}

int give_reasons(const void* handle, unsigned long long* reasons, const std::string& name) {
  const std::string only = layer::setting("NVML_REASONS_BY");
  return only.empty() || only == name ? give(handle, reasons, layer::number("NVML_REASONS")) : not_found;
}

}  // namespace

extern "C" {

int nvmlInit_v2() {
  return 0;
}

int nvmlDeviceGetHandleByPciBusId_v2(const char* address, void** handle) {
  const std::string moved = layer::setting("NVML_PCI");
  *handle = &card;
  return address == (moved.empty() ? "0000:4e:00.0" : moved) ? 0 : not_found;
}

int nvmlDeviceGetMigMode(void* handle, unsigned* current, unsigned* pending) {
  *pending = 0;
  return give(handle, current, layer::number("NVML_MIG"));
}

int nvmlDeviceGetMaxClockInfo(void* handle, int clock, unsigned* megahertz) {
  return give(handle, megahertz, clock == 2 ? 2619 : 1980);
}

int nvmlDeviceGetMemoryBusWidth(void* handle, unsigned* bits) {
  return give(handle, bits, 5120);
}

int nvmlDeviceGetEnforcedPowerLimit(void* handle, unsigned* milliwatts) {
  return give(handle, milliwatts, 700'000);
}

int nvmlDeviceGetMemoryInfo(void* handle, std::array<unsigned long long, 3>* total_free_used) {
  *total_free_used = {80ULL << 30U, 70ULL << 30U, 10ULL << 30U};
  return handle == &card ? 0 : not_found;
}

int nvmlDeviceGetComputeRunningProcesses_v3(void* handle, unsigned* count, void* /*processes*/) {
  return give(handle, count, layer::number("NVML_PROCESSES"));
}

int nvmlDeviceGetCurrentClocksThrottleReasons(void* handle, unsigned long long* reasons) {
  return give_reasons(handle, reasons, "Throttle");
}

int nvmlDeviceGetCurrentClocksEventReasons(void* handle, unsigned long long* reasons) {
  return give_reasons(handle, reasons, "Event");
}
}

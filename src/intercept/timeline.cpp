#include "intercept/timeline.hpp"

#include <link.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <filesystem>
#include <span>
#include <thread>

#include "intercept/kernels.hpp"

namespace clsweep::preload {
namespace {

using capture::spool::host_time;

Spent spent_in(Activity call) {
  switch (call) {
    case Activity::startup: return Spent::startup;
    case Activity::build: return Spent::build;
    case Activity::allocate: return Spent::allocate;
    default: return Spent::latency;
  }
}

// Not by dladdr, which waits for a thread that is loading a library and may be waiting for us.
Json code_at(const void* address) {
  struct Search {
    std::uintptr_t address;
    const char* object = nullptr;
  } search{reinterpret_cast<std::uintptr_t>(address)};
  dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t, void* data) {
        auto& wanted = *static_cast<Search*>(data);
        for (const auto& segment : std::span{library->dlpi_phdr, library->dlpi_phnum})
          if (segment.p_type == PT_LOAD &&
              wanted.address - library->dlpi_addr - segment.p_vaddr < segment.p_memsz) {
            wanted = {wanted.address - library->dlpi_addr, library->dlpi_name};
            return 1;
          }
        return 0;
      },
      &search);
  std::error_code gone;
  const std::string object =
      search.object == nullptr
          ? ""
          : std::filesystem::canonical(*search.object != '\0' ? search.object : "/proc/self/exe", gone);
  return {{"object", object}, {"address", search.address}};
}

}  // namespace

Timeline::Timeline(const Outbox& outbox)
    : outbox_(outbox), ring_(*outbox.ring), process_(static_cast<std::uint32_t>(getpid())) {}

std::uint32_t Timeline::thread() const {
  thread_local std::pair<std::uint32_t, std::uint32_t> known;  // With its process, which a fork changes.
  if (known.first != process_)
    known = {process_, static_cast<std::uint32_t>(syscall(SYS_gettid))};
  return known.second;
}

capture::spool::OpenCall* Timeline::open(Spent activity, Nanoseconds since) {
  const std::uint32_t own = thread();
  for (std::size_t tries = 0; tries < 8; ++tries) {
    capture::spool::OpenCall& place = ring_.open_calls.at((own + tries) % ring_.open_calls.size());
    if (std::uint32_t free = 0; place.process.compare_exchange_strong(free, process_)) {
      place.thread.store(own, std::memory_order_relaxed);
      place.activity.store(activity, std::memory_order_relaxed);
      place.since.store(since, std::memory_order_release);
      return &place;
    }
  }
  return nullptr;
}

void Timeline::before(AnyCall& call) {
  if (call.activity == Activity::bookkeeping)
    return;
  Record& record = call.record;
  record.entered = host_time();
  record.activity = call.awaited = spent_in(call.activity);
  record.is_counted = record.activity != Spent::build && record.activity != Spent::allocate;
  record.blocks = call.blocks;
  record.site = site_of(call);
  call.open = open(Spent::clsweep, record.entered);
}

void Timeline::enter_driver(AnyCall& call) {
  if (call.activity == Activity::bookkeeping)
    return;
  call.record.start = host_time();
  if (call.open != nullptr)
    call.open->activity.store(call.awaited, std::memory_order_relaxed);
}

void Timeline::leave_driver(AnyCall& call) {
  if (call.activity != Activity::bookkeeping)
    call.record.end = host_time();
}

void Timeline::after(AnyCall& call) {
  if (call.activity == Activity::bookkeeping)
    return;
  Record& record = call.record;
  if (!call.succeeded) {
    record.command.reset();
    record.waste.reset();
    record.is_timed = false;
  }
  record.track = thread();
  record.left = host_time();
  report(record);
  if (call.open != nullptr) {
    call.open->since.store(0, std::memory_order_relaxed);
    call.open->process.store(0, std::memory_order_release);
  }
}

bool Timeline::begin_exit() {
  if (is_exiting_.exchange(true))
    return false;
  open(Spent::startup, host_time());
  return true;
}

// `capture` may have been stopped or killed, and the program must go on without it.
bool Timeline::wait_for_room(std::uint64_t position) {
  using namespace std::chrono_literals;
  const auto start = std::chrono::steady_clock::now();
  for (std::uint64_t taken = 0; position >= (taken = ring_.taken) + ring_.entries.size();) {
    if (std::chrono::steady_clock::now() - start > 5s)
      given_up_at_ = taken;
    if (given_up_at_ == taken)
      return false;
    std::this_thread::sleep_for(100us);
  }
  return true;
}

void Timeline::report(Record record) {
  record.process = process_;
  std::uint64_t position = ring_.claimed;
  do {
    if (position < ring_.taken + ring_.entries.size())
      continue;
    if (!wait_for_room(position)) {
      ++ring_.lost;
      return;
    }
    if (!is_on_device(record.activity))
      record.left = host_time();
  } while (!ring_.claimed.compare_exchange_weak(position, position + 1));
  auto& entry = ring_.entries.at(position % ring_.entries.size());
  entry.record = record;
  entry.turn.store(position + 1, std::memory_order_release);
}

std::uint32_t Timeline::named(Json description) {
  const std::uint32_t name = ++ring_.names;
  description["name"] = name;
  outbox_.note(description, capture::spool::names_file);
  return name;
}

std::uint32_t Timeline::site_of(const AnyCall& call) {
  constexpr std::size_t most_sites = 4096;  // A program may compile code as it runs.
  std::pair key{call.caller, call.name};
  {
    const std::lock_guard lock{mutex_};
    if (sites_.size() >= most_sites && !sites_.contains(key))
      key.first = nullptr;
    if (const auto found = sites_.find(key); found != sites_.end())
      return found->second;
  }
  Json description = code_at(key.first);
  description["function"] = call.name;
  const std::uint32_t name = named(std::move(description));
  const std::lock_guard lock{mutex_};
  return sites_.try_emplace(key, name).first->second;
}

Timeline::Device Timeline::device(cl_device_id handle) {
  if (const std::lock_guard lock{mutex_}; devices_.contains(handle))
    return devices_[handle];
  const bool is_cpu =
      (info<cl_device_type>(REAL(clGetDeviceInfo), CL_DEVICE_TYPE, handle) & CL_DEVICE_TYPE_CPU) != 0;
  Json description = identity_of(handle);
  description["is_cpu"] = is_cpu;
  const Device device{
      named(std::move(description)),
      !is_cpu && info<cl_bool>(REAL(clGetDeviceInfo), CL_DEVICE_HOST_UNIFIED_MEMORY, handle) == CL_FALSE};
  const std::lock_guard lock{mutex_};
  return devices_.try_emplace(handle, device).first->second;
}

}  // namespace clsweep::preload

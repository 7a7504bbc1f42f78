#include "intercept/outbox.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <tuple>

namespace clsweep::preload {
namespace {

namespace fs = std::filesystem;
namespace spool = capture::spool;

// No file stays open: a program may close, or count on, any descriptor.
std::error_code append_to(const fs::path& path, std::string_view bytes) {
  const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
  if (file < 0)
    return {errno, std::generic_category()};
  // Passing the limit would raise SIGXFSZ in the program.
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  int error = static_cast<rlim_t>(lseek(file, 0, SEEK_END)) + bytes.size() > limit.rlim_cur ? EFBIG : 0;
  while (error == 0 && !bytes.empty()) {
    if (const ssize_t written = write(file, bytes.data(), bytes.size()); written >= 0)
      bytes.remove_prefix(static_cast<std::size_t>(written));
    else if (errno != EINTR)
      error = errno;
  }
  close(file);
  return {error, std::generic_category()};
}

template <class Shared>
Shared* mapped(const fs::path& path, int flags) {
  const int file = open(path.c_str(), O_RDWR | O_CLOEXEC);
  void* start = mmap(nullptr, sizeof(Shared), PROT_READ | PROT_WRITE, MAP_SHARED | flags, file, 0);
  close(file);
  return start != MAP_FAILED ? static_cast<Shared*>(start) : nullptr;  // NOLINT: the macro casts.
}

}  // namespace

const Outbox* Outbox::get() {
  static const Outbox* const outbox = []() -> const Outbox* {
    const char* named = std::getenv(spool::variable);
    if (named == nullptr)
      return nullptr;
    const fs::path path = named;
    const Json settings = Json::parse(std::ifstream{path / spool::settings_file}, nullptr, false);
    auto* slots = mapped<spool::Ledger>(path / spool::ledger_file, 0);
    auto* records = mapped<spool::Ring>(path / spool::ring_file, MAP_POPULATE);
    if (slots == nullptr || records == nullptr || settings.is_discarded())
      return nullptr;
    auto* made = new Outbox;  // Never destroyed: threads may launch while the process exits.
    made->folder = path;
    made->ledger = slots;
    made->ring = records;
    settings.at("most_bytes").get_to(made->most_bytes);
    settings.at("saves").get_to(made->saves);
    settings.at("hashes").get_to(made->hashes);
    settings.at("disk_share").get_to(made->disk_share_);
    made->patience = std::chrono::duration<double>{settings.at("timeout").get<double>()};
    settings.at("kernels").get_to(made->only_);
    settings.at("launches").get_to(made->launches);
    return made;
  }();
  return outbox;
}

bool Outbox::wants_saved(const std::string& kernel) const {
  return only_.empty() || only_.contains(kernel);
}

std::uint64_t Outbox::room() const {
  std::error_code unknown;
  const double without_us =
      static_cast<double>(fs::space(folder, unknown).available) + static_cast<double>(ledger->saved_bytes);
  return unknown ? most_bytes : std::min(most_bytes, static_cast<std::uint64_t>(without_us * disk_share_));
}

void Outbox::share(const std::string& name, std::string_view bytes) const {
  if (std::error_code unknown;
      fs::exists(folder / name, unknown) || ledger->saved_bytes + bytes.size() > room() / 2)
    return;
  ledger->saved_bytes += bytes.size();
  std::ignore = append_to(folder / name, bytes);
}

spool::Slot* Outbox::new_slot(Json description) const {
  const std::uint64_t slot = ledger->slots_taken++;
  description["slot"] = slot;
  return slot < ledger->slots.size() && note(description) ? &ledger->slots.at(slot) : nullptr;
}

bool Outbox::note(const Json& line, const char* file) const {
  // The line end comes first, so that a line which a full disk cut short spoils no other.
  return !append_to(folder / file, "\n" + json_text(line, JsonLayout::one_line));
}

CallFolder::CallFolder(const Outbox& outbox) : outbox_(outbox) {
  std::string pattern = outbox.folder / "call-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr)
    throw NotSaved("its data could not be written: " + std::generic_category().message(errno));
  path_ = pattern;
}

CallFolder::~CallFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
  outbox_.ledger->saved_bytes -= reserved_;
}

void CallFolder::reserve(std::uint64_t bytes) {
  const std::uint64_t room = outbox_.room();
  reserved_ += bytes;
  const std::uint64_t total = outbox_.ledger->saved_bytes += bytes;
  if (total > outbox_.most_bytes)
    throw NoRoom("its data would take the capture past --max-size; raise that, or choose with --kernel");
  if (total > room)
    throw NoRoom(
        "its data would take too much of the disk, which the program may need; choose an output on "
        "another disk, or fewer kernels with --kernel, or allow more with --max-size");
}

void CallFolder::append(const std::string& file, std::string_view bytes) const {
  if (const std::error_code error = append_to(path_ / file, bytes))
    throw NotSaved("its data could not be written: " + error.message());
}

}  // namespace clsweep::preload

#pragma once
// Everything that standard C++ cannot do. The files named os hold the project's only POSIX and Linux calls.

#include <cstddef>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/units.hpp"

namespace clsweep::os {

std::string host_name();

// The value of an environment variable, unless it is unset or empty.
std::optional<std::string> variable(const char* name);

// Free and reclaimable memory, within the limits of this process's control groups. `root` stands for "/".
Bytes available_memory(const std::filesystem::path& root = "/");

enum class Stream { output, error };

// The width of the stream's terminal; nothing if it is not one.
std::optional<std::size_t> terminal_columns(Stream stream);

// From here on SIGINT and SIGTERM make `throw_if_interrupted` throw. A second one ends the process.
void catch_interrupts();
void throw_if_interrupted();

// A file that only grows, by whole pieces, and that no other process can open this way meanwhile.
// Failures are InputErrors.
class AppendFile {
 public:
  // Creates the file if it is missing, and changes nothing in one that exists.
  explicit AppendFile(std::filesystem::path path);
  AppendFile(const AppendFile&) = delete;
  AppendFile& operator=(const AppendFile&) = delete;
  ~AppendFile();

  // All of the text reaches the file or, on a full disk, none of it.
  void append(std::string_view text);
  void truncate(Bytes size);
  // The file has all of the new content or, after any failure, its old one. It stays locked.
  void replace(std::string_view content);

 private:
  std::filesystem::path path_;
  int descriptor_;
};

struct ProcessResult {
  bool succeeded = false;
  std::string output;
  std::string errors;
};

// What a process leaves for its parent, and that outlasts a crash. A note overwrites the start of the one
// before, so it must show its own end.
class SharedNote {
 public:
  SharedNote();
  SharedNote(const SharedNote&) = delete;
  SharedNote& operator=(const SharedNote&) = delete;
  ~SharedNote();

  void write(std::string_view bytes);
  [[nodiscard]] std::string read() const;

 private:
  int descriptor_;
};

struct ChildEnd {
  int exit_code;       // As a shell gives it: 128 and the signal's number, for a signal.
  bool was_stopped;    // By a signal that people and schedulers send, not by one of a crash.
  std::string signal;  // "Segmentation fault"; empty if it exited.
};

// Returns nothing in the child, which dies with its parent. The parent waits for it and passes an interrupt
// on; at a second one it kills it. The process must have no other thread.
std::optional<ChildEnd> fork_and_wait();

// Runs a program from PATH on our own streams, with these variables set, and passes on the signals that other
// processes send us meanwhile. One that cannot be started is an InputError.
ChildEnd run_attached(std::vector<std::string> command, const std::map<std::string, std::string>& settings);

// The file of this program.
std::filesystem::path own_executable();

// Runs a program from PATH with no shell, feeding it `input`. Nothing if it is not installed. An interrupt
// that is caught meanwhile is passed on to it.
// `setting` is a NAME=VALUE to add to its environment.
std::optional<ProcessResult> run_process(const std::vector<std::string>& command, std::string_view input,
                                         std::string setting = "");

// A shared library, loaded for the rest of the process: drivers do not survive being unloaded.
class Library {
 public:
  static std::optional<Library> load(const char* name);

  // Null if the library has no such function.
  template <class Signature>
  Signature* function(const char* name) const {
    return reinterpret_cast<Signature*>(symbol(name));
  }

 private:
  explicit Library(void* handle) : handle_(handle) {}
  void* symbol(const char* name) const;
  void* handle_;
};

// Where pages go on a host with several NUMA nodes.
enum class Placement { first_touch, interleaved };

// Untouched, page-aligned host memory, on huge pages where the system grants them.
class Pages {
 public:
  Pages(Bytes size, Placement placement);
  [[nodiscard]] std::span<std::byte> bytes() const { return {start_.get(), start_.get_deleter().size}; }

 private:
  struct Unmap {
    std::size_t size;
    void operator()(std::byte* start) const;
  };
  std::unique_ptr<std::byte, Unmap> start_;
};

// While one exists, every thread that the process had when it was made, a CPU driver's too, runs on one core.
class OnOneCore {
 public:
  OnOneCore();
  OnOneCore(const OnOneCore&) = delete;
  OnOneCore& operator=(const OnOneCore&) = delete;
  ~OnOneCore();

 private:
  std::vector<std::function<void()>> releases_;
};

}  // namespace clsweep::os

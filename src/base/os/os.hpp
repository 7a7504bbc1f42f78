#pragma once
// Everything that standard C++ cannot do. The files of this folder hold the project's only POSIX and Linux
// calls.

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

// From here on SIGINT and SIGTERM make `throw_if_interrupted` throw, and are passed on to the children that
// are being waited for. A second one ends those or, if there are none, this process.
void catch_interrupts();
void throw_if_interrupted();

bool is_writable(const std::filesystem::path& path);

// From here on, what this process and its children create is for their user alone.
void keep_new_files_private();

// A file that only grows, by whole pieces, and that no other process can open this way meanwhile.
// Failures are InputErrors.
class AppendFile {
 public:
  // Creates the file if it is missing, and changes nothing in one that exists.
  explicit AppendFile(std::filesystem::path path,
                      std::filesystem::perms if_new = std::filesystem::perms{0666});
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

// A file with no name, which outlasts a child's crash and goes with the last process that has it.
class SharedFile {
 public:
  SharedFile();
  // In a child: the parent's file that has this `handle`.
  explicit SharedFile(int handle) : handle_(handle) {}
  SharedFile(const SharedFile&) = delete;
  SharedFile& operator=(const SharedFile&) = delete;
  ~SharedFile();

  [[nodiscard]] int handle() const { return handle_; }
  // Overwrites the start of what was there, so the bytes must show their own end.
  void write(std::string_view bytes) const;
  [[nodiscard]] std::string read() const;

 private:
  int handle_;
};

struct ChildEnd {
  int exit_code = 0;         // As a shell gives it: 128 and the signal's number, for a signal.
  bool was_stopped = false;  // By a signal that people and schedulers send, not by one of a crash.
  std::string signal;        // "Segmentation fault"; empty if it exited.
  bool ran_too_long = false;
};

struct ProcessResult {
  bool succeeded = false;
  ChildEnd end;
  std::string output;  // Both are empty where it wrote to our own streams.
  std::string errors;
};

// Environment variables to set for a child.
using Variables = std::map<std::string, std::string>;

enum class Streams { ours, captured };

// Runs a program from PATH with no shell, feeding it `input`. Nothing if it is not installed. It is killed
// at the `limit`.
std::optional<ProcessResult> run_process(const std::vector<std::string>& command, std::string_view input,
                                         const Variables& variables = {}, std::optional<Seconds> limit = {});

// Runs a program from PATH on our own streams, and passes on the signals that other processes send us
// meanwhile. One that cannot be started is an InputError. This process must have no other thread.
ChildEnd run_attached(const std::vector<std::string>& command, const Variables& variables);

// Runs this very program again, even if its file has been replaced since. Any thread may.
ProcessResult run_self(std::vector<std::string> arguments, Streams streams, const Variables& variables);

// The first call in a process that `run_self` started: it dies with `parent`, which counts the interrupts.
void bind_to_parent(int parent);
int process_id();

// The file of this program.
std::filesystem::path own_executable();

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

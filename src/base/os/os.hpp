#pragma once
// Everything that standard C++ cannot do. The files of this folder hold the project's only calls of the
// operating system; each is built for the systems that its name starts with.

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

struct System {
  bool can_preload = false;                 // A library into another program, as capturing does.
  bool has_sysfs = false;                   // And the device files of Linux's drivers.
  std::optional<Seconds> resets_gpu_after;  // Of one launch, whatever the driver.
  const char* null_device = "";
  const char* late_opencl_loader = nullptr;           // Its name, where the executable can start without it.
  std::vector<std::string> nvml;                      // Its places, in the order to try them.
  std::optional<std::filesystem::path> nvidia_cache;  // Of built kernels, unless a variable moves it.
  std::filesystem::path temporary_folder;
  std::string_view where_drivers_are;
  std::string_view where_gnuplot_is;
};
System this_system();

// The first call in `main`. Returns the arguments after the program's name, in UTF-8 and with wildcards
// expanded where the shell does neither.
std::vector<std::string> start(int count, char** words);

// Without exit handlers, which may hang in a driver that is stuck.
[[noreturn]] void exit_at_once(int exit_code);

struct Desktop {
  std::filesystem::path documents;
  void (*open)(const std::filesystem::path&);  // In the program that the user has for such files.
};
// Nothing unless a double click started this process, in a window that closes when it ends.
std::optional<Desktop> started_from_desktop();

std::string host_name();

// The value of an environment variable, unless it is unset or empty.
std::optional<std::string> variable(const char* name);

// Free and reclaimable memory, within the limits of this process's control groups. On Linux `root` stands
// for "/".
Bytes available_memory(const std::filesystem::path& root = "/");

enum class Stream { output, error };

// The width of the stream's terminal; nothing if it is not one.
std::optional<std::size_t> terminal_columns(Stream stream);

// The text is UTF-8, and its line ends stay as they are. False if not all of it got there.
bool write_to(Stream stream, std::string_view text);

// From here on Ctrl-C, SIGTERM and a closed terminal make `throw_if_interrupted` throw, and reach the
// children that are being waited for. A second interrupt ends those or, if there are none, this process.
void catch_interrupts();
void throw_if_interrupted();

bool is_writable(const std::filesystem::path& path);

// From here on, what this process and its children create is for their user alone.
void keep_new_files_private();

// Takes the place of the file `to`, if there is one and no run is writing it. Failures are InputErrors.
void move_file(const std::filesystem::path& from, const std::filesystem::path& to);

// The file that a link leads to, so that replacing it leaves the link a link.
std::filesystem::path through_link(const std::filesystem::path& path);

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
  // Moves `draft`, which has this name, onto `target`, and goes on with that.
  void give_way_to(AppendFile& draft, const std::filesystem::path& name, const std::filesystem::path& target);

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
  std::string signal;        // "Segmentation fault", or the exception of Windows; empty if it exited.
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
// meanwhile. One that cannot be started is an InputError. This process's other threads must block signals.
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
  // Mappings lie end to end, and arrays that are a multiple of 256 MiB apart evict each other from an AMD
  // processor's L1 cache: an addition lost 15 to 30%. This untouched gap staggers them.
  static constexpr std::size_t mapping_gap = std::size_t{17} * 4096;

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

// Child processes. They share our console, which gives Ctrl-C to each of them.

#include <algorithm>
#include <atomic>
#include <mutex>
#include <set>

#include <fmt/format.h>
#include <boost/algorithm/string/predicate.hpp>

#include "base/errors.hpp"
#include "base/os/os.hpp"
#include "base/os/windows_api.hpp"

// The C library's own start-up call, which no header declares.
extern "C" int __wgetmainargs(int* count, wchar_t*** words, wchar_t*** environment, int expand, int* mode);

namespace clsweep::os {
namespace {

constexpr std::size_t longest_path = 32'768;

// The console's handler can reach nothing but globals.
std::atomic<bool> was_interrupted{false};
std::atomic<bool> has_waiting_parent{false};  // Which counts the interrupts.
std::mutex children_mutex;
std::set<HANDLE> awaited_children;

// It runs on a thread of its own. Returning false ends the process.
BOOL WINAPI on_interrupt(DWORD event) {
  const bool is_second = was_interrupted.exchange(true) && !has_waiting_parent;
  // When its window closes, a process has some seconds to finish, but only until this returns.
  if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT)
    Sleep(INFINITE);
  if (!is_second)
    return TRUE;
  const std::lock_guard lock{children_mutex};
  for (HANDLE child : awaited_children)
    TerminateProcess(child, CONTROL_C_EXIT);
  return awaited_children.empty() ? FALSE : TRUE;
}

[[noreturn]] void throw_last_error() {
  throw std::system_error(static_cast<int>(GetLastError()), std::system_category());
}

// On PATH, or where the installers of LLVM and gnuplot put them without adding to PATH. Left to itself,
// Windows would look in the current folder first.
std::wstring installed_program(const std::string& name) {
  const std::wstring folders =
      widen(fmt::format(R"({0};{1}\LLVM\bin;{1}\gnuplot\bin)", variable("PATH").value_or(""),
                        variable("ProgramW6432").value_or(R"(C:\Program Files)")));
  std::wstring found(longest_path, L'\0');
  found.resize(
      SearchPathW(folders.c_str(), widen(name).c_str(), L".exe", longest_path, found.data(), nullptr));
  if (found.empty())
    throw_last_error();
  return found;
}

// So that the child's C library splits it into the same words. Backslashes are special only before a quote.
std::wstring command_line(const std::vector<std::string>& words) {
  std::string line;
  for (const std::string& word : words) {
    line += line.empty() ? "\"" : " \"";
    std::size_t backslashes = 0;
    for (const char letter : word) {
      line.append(letter == '"' ? backslashes + 1 : 0, '\\') += letter;
      backslashes = letter == '\\' ? backslashes + 1 : 0;
    }
    line.append(backslashes, '\\') += '"';
  }
  return widen(line);
}

std::wstring environment_with(const Variables& variables) {
  std::wstring block;
  wchar_t* const ours = GetEnvironmentStringsW();
  for (std::wstring_view entry = ours; !entry.empty(); entry = entry.data() + entry.size() + 1)
    if (std::ranges::none_of(variables, [&](const auto& variable) {
          return boost::istarts_with(entry, widen(variable.first + "="));
        }))
      block.append(entry) += L'\0';
  FreeEnvironmentStringsW(ours);
  for (const auto& [variable, value] : variables)
    block.append(widen(fmt::format("{}={}", variable, value))) += L'\0';
  return block;
}

ChildEnd end_from(DWORD status) {
  constexpr int interrupted = static_cast<int>(Outcome::sigint);
  constexpr int crashed = 139;
  switch (status) {
    case CONTROL_C_EXIT: return {interrupted, true, "Ctrl-C"};
    case EXCEPTION_ACCESS_VIOLATION: return {crashed, false, "an access violation"};
    case EXCEPTION_STACK_OVERFLOW: return {crashed, false, "a stack overflow"};
    default:
      return status >= ERROR_SEVERITY_ERROR ? ChildEnd{crashed, false, fmt::format("exception {:#x}", status)}
                                            : ChildEnd{static_cast<int>(status), false, ""};
  }
}

ChildEnd wait_for(HANDLE child, std::optional<Seconds> limit) {
  {
    const std::lock_guard lock{children_mutex};
    awaited_children.insert(child);
  }
  if (was_interrupted)  // Before it was there to be told.
    TerminateProcess(child, CONTROL_C_EXIT);
  const bool ran_too_long =
      limit && WaitForSingleObject(child, static_cast<DWORD>(limit->count() * 1000)) == WAIT_TIMEOUT &&
      TerminateProcess(child, EXIT_FAILURE) != 0;
  WaitForSingleObject(child, INFINITE);
  DWORD status = 0;
  GetExitCodeProcess(child, &status);
  ChildEnd end = end_from(status);
  end.ran_too_long = ran_too_long;
  const std::lock_guard lock{children_mutex};
  awaited_children.erase(child);
  return end;
}

// With no `input` it has our streams. Files, unlike pipes, cannot fill up and block either side. Throws
// std::system_error.
ProcessResult run_to_end(const std::wstring& program, const std::vector<std::string>& words,
                         const Variables& variables, std::optional<std::string_view> input,
                         std::optional<Seconds> limit = {}) {
  const std::vector<SharedFile> streams(input ? 3 : 0);
  if (input)
    streams[0].write(*input);
  const auto stream = [&](std::size_t index, DWORD ours) {
    HANDLE handle = input ? LongToHandle(streams[index].handle()) : GetStdHandle(ours);
    SetHandleInformation(handle, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
    return handle;
  };
  STARTUPINFOW start{.cb = sizeof start,
                     .dwFlags = STARTF_USESTDHANDLES,
                     .hStdInput = stream(0, STD_INPUT_HANDLE),
                     .hStdOutput = stream(1, STD_OUTPUT_HANDLE),
                     .hStdError = stream(2, STD_ERROR_HANDLE)};
  PROCESS_INFORMATION made{};
  if (CreateProcessW(program.c_str(), command_line(words).data(), nullptr, nullptr, TRUE,
                     CREATE_SUSPENDED | CREATE_UNICODE_ENVIRONMENT, environment_with(variables).data(),
                     nullptr, &start, &made) == 0)
    throw_last_error();
  const Handle child{made.hProcess};
  // The job closes with this process, however that ends, and takes the child with it.
  const Handle job{CreateJobObjectW(nullptr, nullptr)};
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{{.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE}};
  SetInformationJobObject(job.get(), JobObjectExtendedLimitInformation, &limits, sizeof limits);
  AssignProcessToJobObject(job.get(), child.get());
  ResumeThread(Handle{made.hThread}.get());
  const ChildEnd end = wait_for(child.get(), limit);
  return {end.exit_code == 0, end, input ? streams[1].read() : "", input ? streams[2].read() : ""};
}

}  // namespace

std::vector<std::string> start(int, char**) {
  // Or a worker that crashes would wait for the user to close a dialog.
  SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
  int count = 0;
  int mode = 0;
  wchar_t** words = nullptr;
  wchar_t** environment = nullptr;
  __wgetmainargs(&count, &words, &environment, TRUE, &mode);
  std::vector<std::string> arguments;
  for (int i = 1; i < count; ++i)
    arguments.push_back(narrow(words[i]));
  return arguments;
}

// Every other way to end calls the drivers' libraries first.
void exit_at_once(int exit_code) {
  for (;;)
    TerminateProcess(GetCurrentProcess(), static_cast<UINT>(exit_code));
}

void catch_interrupts() {
  // The handler that was added last is asked first.
  SetConsoleCtrlHandler(on_interrupt, FALSE);
  SetConsoleCtrlHandler(on_interrupt, TRUE);
}

void throw_if_interrupted() {
  if (was_interrupted)
    throw Interrupted({Outcome::sigint, "interrupted"});
}

std::optional<ProcessResult> run_process(const std::vector<std::string>& command, std::string_view input,
                                         const Variables& variables, std::optional<Seconds> limit) try {
  const std::wstring program = installed_program(command.front());
  std::vector<std::string> words = command;
  words.front() = narrow(program);
  ProcessResult result = run_to_end(program, words, variables, input, limit);
  throw_if_interrupted();  // It was interrupted too, so its failure says nothing about it.
  return result;
} catch (const std::system_error&) {
  return std::nullopt;
}

// Windows lets nobody replace the file of a running program.
ProcessResult run_self(std::vector<std::string> arguments, Streams streams, const Variables& variables) try {
  arguments.insert(arguments.begin(), own_executable().string());
  return run_to_end(own_executable(), arguments, variables,
                    streams == Streams::captured ? std::optional<std::string_view>{""} : std::nullopt);
} catch (const std::system_error& error) {
  throw InputError("cannot start a process: " + error.code().message());
}

// The parent has put it in a job.
void bind_to_parent(int) {
  has_waiting_parent = true;
}

int process_id() {
  return static_cast<int>(GetCurrentProcessId());
}

std::filesystem::path own_executable() {
  std::wstring name(longest_path, L'\0');
  name.resize(GetModuleFileNameW(nullptr, name.data(), longest_path));
  return name;
}

}  // namespace clsweep::os

#include "base/console.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <string>

#include <fmt/format.h>

#include "base/errors.hpp"
#include "base/os/os.hpp"
#include "base/text.hpp"

namespace clsweep {
namespace {

// Then the next is drawn however soon it comes, since a long silence may follow.
std::atomic<bool> a_message_erased_the_bar = false;

// Replaces the progress bar, if one is showing.
void write_status(std::string_view text) {
  os::write_to(os::Stream::error,
               fmt::format("{}{}", os::terminal_columns(os::Stream::error) ? "\r\x1b[K" : "", text));
}

void write_message(std::string_view prefix, std::string_view message) {
  a_message_erased_the_bar = true;
  write_status(fmt::format("{}{}{}", prefix, printable_lines(message), message.ends_with('\n') ? "" : "\n"));
}

}  // namespace

void print(std::string_view results) {
  if (!os::write_to(os::Stream::output, results))
    throw InputError("cannot write to standard output");
}

void notice(std::string_view message) {
  write_message("", message);
}

void warn(std::string_view message) {
  write_message("warning: ", message);
}

void print_error(std::string_view message) {
  write_message("clsweep: ", message);
}

bool colour_wanted() {
  return os::terminal_columns(os::Stream::output) && !os::variable("NO_COLOR");
}

ProgressBar::~ProgressBar() {
  write_status("");
}

void ProgressBar::show(Share done, std::string_view label) {
  const Seconds now = clock_.elapsed();
  const auto columns = os::terminal_columns(os::Stream::error);
  if (!columns || (!a_message_erased_the_bar.exchange(false) && now - last_shown_ < Seconds{0.1}))
    return;
  last_shown_ = now;
  constexpr std::size_t cells = 24;
  const double share = std::clamp(done.value, 0.0, 1.0);
  const std::string left =
      share < 0.02 ? "" : fmt::format(", {:.0f} s left", std::ceil(now.count() * (1 - share) / share));
  const std::string line =
      fmt::format("[{:<{}}] {:.0f}%{}  {}", std::string(static_cast<std::size_t>(share * cells), '#'), cells,
                  share * 100, left, printable(label));
  write_status(line.substr(0, *columns - 1));
}

}  // namespace clsweep

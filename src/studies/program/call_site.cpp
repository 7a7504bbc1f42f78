#include "studies/program/call_site.hpp"

#include <vector>

#include <fmt/format.h>

#include "base/os/os.hpp"
#include "base/text.hpp"

namespace clsweep::capture {
namespace {

std::string output_of(const std::vector<std::string>& command) {
  // Symbols are not fetched from a server.
  const auto result = os::run_process(command, "", {{"DEBUGINFOD_URLS", ""}}, Seconds{10});
  return result && result->succeeded ? std::string{trimmed(result->output)} : "";
}

}  // namespace

CallSite call_site(const std::filesystem::path& object, std::uint64_t return_address) {
  CallSite site{.file = printable(object.filename().string())};
  // Two lines for each function that was inlined there. The last is the one that its wrappers were inlined
  // into.
  const std::vector<std::string> lines =
      split(output_of({"addr2line", "-Cfi", "-e", object.string(), fmt::format("{:#x}", return_address - 1)}),
            "\n");
  if (lines.size() < 2)
    return site;
  const std::string place = lines.back().substr(0, lines.back().find(" (discriminator"));
  const std::size_t colon = place.rfind(':');
  if (const auto line = number_from<std::uint64_t>(place.substr(colon + 1)); line > 0U)
    site = {"", printable(place.substr(0, colon)), line};
  // In a stripped object it names the nearest function that is exported, which is seldom the right one.
  if (const std::string& function = lines[lines.size() - 2];
      function != "??" && (site.line || !output_of({"nm", "-p", object.string()}).empty()))
    site.function = printable(function);
  return site;
}

}  // namespace clsweep::capture

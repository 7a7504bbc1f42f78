#include "studies/program/saved_call.hpp"

#include <algorithm>
#include <fstream>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "intercept/spool.hpp"

namespace clsweep::capture {
namespace {

SavedArgument saved_argument(const Json& entry) {
  using enum spool::ArgumentKind;
  switch (entry.at("kind").get<spool::ArgumentKind>()) {
    case value: {
      const std::vector<std::uint8_t> bytes = entry.at("bytes");
      return SavedValue{{bytes.begin(), bytes.end()}};
    }
    case local_memory: return SavedLocalMemory{Bytes{entry.at("size").get<std::uint64_t>()}};
    case buffer: return SavedBuffer{Bytes{entry.at("size").get<std::uint64_t>()}, entry.at("owner")};
    case image:
      return SavedImage{entry.at("type"), entry.at("channel_order"), entry.at("channel_type"),
                        entry.at("sides"), entry.at("owner")};
    case sampler: break;
  }
  return SavedSampler{entry.at("normalized"), entry.at("addressing"), entry.at("filter")};
}

}  // namespace

std::string sides_text(const Grid& sides) {
  return fmt::format("{}", fmt::join(sides.begin(), std::ranges::find(sides, 0U), "x"));
}

SavedArgument as_declared(const SavedArgument& argument, const Parameter& parameter) {
  const auto* value = std::get_if<SavedValue>(&argument);
  const bool may_be_null = value != nullptr ? value->bytes.find_first_not_of('\0') == std::string::npos
                                            : std::holds_alternative<SavedLocalMemory>(argument);
  return may_be_null && (parameter.space == Space::global || parameter.space == Space::constant)
             ? SavedNullPointer{}
             : argument;
}

std::filesystem::path SavedCall::before(std::size_t owner) const {
  return folder / fmt::format("{}.in", owner);
}

std::filesystem::path SavedCall::after(std::size_t owner) const {
  return folder / fmt::format("{}.out", owner);
}

SavedCall read_saved_call(const std::filesystem::path& folder) {
  const Json entry = Json::parse(std::ifstream{folder / spool::call_file});
  SavedCall call{folder,
                 entry.at("kernel"),
                 entry.at("global"),
                 entry.at("local"),
                 entry.at("offset"),
                 Seconds{entry.at("nanoseconds").get<double>() / 1e9}};
  for (const Json& argument : entry.at("arguments"))
    call.arguments.push_back(saved_argument(argument));
  call.overlapping = entry.value("overlapping", call.overlapping);
  call.function = entry.at("function");
  call.fingerprint = entry.at("fingerprint");
  return call;
}

void to_json(Json& json, const SavedCall& call) {
  json = call.folder;
}

void from_json(const Json& json, SavedCall& call) {
  call = read_saved_call(json.get<std::string>());
}

}  // namespace clsweep::capture

#include "studies/program/proofs.hpp"

#include <algorithm>
#include <set>
#include <string>
#include <string_view>

#include <boost/algorithm/string/erase.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/crc.hpp>

#include "base/embedded.hpp"
#include "base/files.hpp"
#include "intercept/spool.hpp"

namespace clsweep::capture {
namespace {

constexpr int proofs_format = 1;

// As the preprocessor sees its directives: with lines joined, and a space for each comment.
std::string without_comments_or_splices(std::string text) {
  for (const char* splice : {"\\\r\n", "\\\n"})
    boost::erase_all(text, splice);
  std::string bare;
  for (std::string_view rest = text; !rest.empty();) {
    std::size_t length = 1;
    if (rest.starts_with("//"))
      length = rest.find_first_of("\r\n");
    else if (rest.starts_with("/*"))
      length = std::min(rest.find("*/", 2), rest.size()) + 2;
    else if (const char quote = rest.front(); quote == '"' || quote == '\'')
      for (char letter = 0; length < rest.size() && letter != quote && letter != '\n';)
        length += (letter = rest[length]) == '\\' ? 2U : 1U;
    bare += rest.starts_with("//") || rest.starts_with("/*") ? " " : rest.substr(0, length);
    rest.remove_prefix(std::min(length, rest.size()));
  }
  return bare;
}

// Each with its opening mark. Empty for one that is not simply written out.
std::set<std::string> headers_named_in(std::span<const std::string> lines) {
  constexpr std::string_view directive = "include";
  std::set<std::string> names;
  for (std::string_view line : lines) {
    if (!line.starts_with('#') || !(line = trimmed(line.substr(1))).starts_with(directive))
      continue;
    line = trimmed(line.substr(directive.size()));
    const bool is_plain = line.starts_with('"') || line.starts_with('<');
    names.emplace(line.substr(0, is_plain ? line.find_first_of("\">", 1) : 0));
  }
  return names;
}

// The library in the program follows only the plain form, such as a line `#include "x.h"`.
bool includes_otherwise(const std::string& source) {
  const std::string text{without_byte_order_mark(source)};
  std::string bare = without_comments_or_splices(text);
  for (const char* spelling : {"%:", "?\?="})
    boost::replace_all(bare, spelling, "#");
  const std::set<std::string> included = headers_named_in(split(bare, "\r\n"));
  return included.contains("") || !std::ranges::includes(headers_named_in(split(text, "\n")), included);
}

bool has_an_unseen_header(const SavedCall& call) {
  const spool::Sources sources = spool::unpacked(call.folder / spool::sources_file);
  const auto is_inclusion = [](const std::string& option) {
    return option.starts_with("-i") || option.starts_with("--i");  // As -include, -imacros and -isystem.
  };
  return std::ranges::any_of(sources.headers,
                             [](const auto& header) { return includes_otherwise(header.second); }) ||
         std::ranges::any_of(sources.units, [&](const spool::Unit& unit) {
           return includes_otherwise(unit.text) || std::ranges::any_of(unit.options, is_inclusion);
         });
}

// The cells that say what is advised, and for which calls.
std::string advice_cells(const KernelRow& row) {
  return join(std::array{row.kernel, row.build, row.global_size, row.local_size, csv_cell(row.best_groups),
                         row.best_local_size, csv_cell(row.holds_for)},
              " ");
}

// It shows an edit or damage, and is no seal.
std::uint32_t checksum_of(const Json& launches) {
  const std::string text = json_text(launches, JsonLayout::one_line);
  boost::crc_32_type checksum;
  checksum.process_bytes(text.data(), text.size());
  return checksum.checksum();
}

// Null unless they are as they were written.
Json launches_in(const std::filesystem::path& file) {
  Json json = Json::parse(read_file(file, MiB * 16), nullptr, false);
  const bool is_whole = json.is_object() && json["format"] == proofs_format &&
                        json["checksum"] == checksum_of(json["launches"]);
  return is_whole ? json["launches"] : Json{};
}

}  // namespace

AdvisedLaunch advised_launch(const KernelRow& row, const Advice& advice, std::span<const SavedCall> calls) {
  const SavedCall& searched = calls.front();
  if (advice.holds_for == HoldsFor::if_folded)
    return {row, Obstacle::changes_results};
  if (!advice.is_only_a_launch)
    return {row, Obstacle::needs_more_than_a_launch};
  if (has_an_unseen_header(searched))
    return {row, Obstacle::unseen_header};
  spool::ProvenLaunch launch{searched.function, searched.global, searched.local, searched.offset,
                             advice.holds_for == HoldsFor::every_call};
  for (std::size_t i = 0; i < searched.global.size() && searched.global[i] > 0; ++i) {
    launch.new_global[i] = advice.global[i];
    launch.new_local[i] = advice.shape.sides[i];
  }
  // From another launch the new one is right too, but is not known to be faster.
  for (const SavedCall& call : calls)
    if (!launch.takes_any_arguments && call.global == searched.global && call.local == searched.local &&
        call.offset == searched.offset)
      launch.arguments.insert(call.fingerprint);
  return {row, std::nullopt, launch};
}

void write_proofs(const std::filesystem::path& folder, std::span<const AdvisedLaunch> launches) {
  Json list = Json::array();
  for (const auto& [row, obstacle, launch] : launches)
    list.push_back(obstacle ? Json{{"row", advice_cells(row)}, {"obstacle", name(*obstacle)}}
                            : Json{{"row", advice_cells(row)}, {"launch", launch}});
  write_private(folder / proofs_file, json_text({{"format", proofs_format},
                                                 {"written_by", "clsweep " + std::string{version()}},
                                                 {"checksum", checksum_of(list)},
                                                 {"launches", list}}) +
                                          "\n");
}

std::vector<AdvisedLaunch> read_proofs(const std::filesystem::path& folder, std::span<const KernelRow> rows) {
  const bool has_file = std::filesystem::exists(folder / proofs_file);
  const Json proofs = has_file ? launches_in(folder / proofs_file) : Json{};
  const auto launch_for = [&](const KernelRow& row) -> AdvisedLaunch {
    if (row.holds_for == HoldsFor::if_folded)
      return {row, Obstacle::changes_results};
    if (!has_file)
      return {row, row.holds_for ? Obstacle::proofs_missing : Obstacle::never_proven};
    if (!proofs.is_array())
      return {row, Obstacle::proofs_edited};
    for (const Json& proof : proofs) {
      if (proof.at("row") != advice_cells(row))
        continue;
      if (proof.contains("launch"))
        return {row, std::nullopt, proof.at("launch")};
      return {row,
              from_name<Obstacle>(proof.at("obstacle").get<std::string>()).value_or(Obstacle::proofs_edited)};
    }
    return {row, Obstacle::row_edited};
  };
  std::vector<AdvisedLaunch> launches;
  std::set<std::string> seen;
  for (const KernelRow& row : rows)
    if ((row.best_groups || !row.best_local_size.empty()) && seen.insert(advice_cells(row)).second)
      launches.push_back(launch_for(row));
  return launches;
}

}  // namespace clsweep::capture

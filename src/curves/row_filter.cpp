#include "curves/row_filter.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "base/errors.hpp"
#include "base/list.hpp"
#include "curves/labels.hpp"
#include "point/axes.hpp"

namespace clsweep {
namespace {

bool names_device(const std::string& wanted, const DeviceKey& device) {
  return lower_case(device.device).find(lower_case(wanted)) != std::string::npos ||
         equal_ignoring_case(device.host, wanted) || equal_ignoring_case(device.device_id, wanted);
}

// Each word of `wanted` must describe the variant.
bool names_variant(const std::string& wanted, const WorkKey& work) {
  const std::uint64_t width = work.width.value_or(Width{1}).value;
  const std::uint64_t unroll = work.unroll.value_or(Unroll{1}).value;
  std::string text = fmt::format("{0} {0}{1} x{2} {3} ", work.type, width, unroll,
                                 width > 1     ? "wide"
                                 : unroll == 1 ? "plain"
                                               : "");
  text += label_of(
      work, [](const SweepAxis& axis) { return axis.name != "kernel" && axis.spelling != Spelling::size; });
  const std::vector<std::string> words = split(lower_case(text), " ");
  return std::ranges::all_of(split(lower_case(wanted), " "), [&](const std::string& word) {
    return word.empty() || std::ranges::find(words, word) != words.end();
  });
}

// Every value must match something, so that a slip in one does not silently drop a curve.
template <class Matches, class Spell>
void keep_matching_rows(std::vector<Row>& rows, std::string_view option,
                        const std::vector<std::string>& values, const Matches& matches, const Spell& spell) {
  for (const std::string& value : values) {
    if (std::ranges::any_of(rows, [&](const Row& row) { return matches(value, row); }))
      continue;
    std::set<std::string> present_values;
    for (const Row& row : rows)
      present_values.insert(spell(row));
    present_values.erase("");
    constexpr std::size_t most_listed = 16;
    std::vector<std::string> choices(present_values.begin(), present_values.end());
    choices.resize(std::min(choices.size(), most_listed));
    throw InputError(fmt::format(
        "--{} {} matches no row; {}{}", option, value,
        choices.empty() ? "the files have no such column" : "choose among: " + join(choices, ", "),
        present_values.size() > most_listed ? ", ..." : ""));
  }
  std::erase_if(rows, [&](const Row& row) {
    return !values.empty() &&
           std::ranges::none_of(values, [&](const std::string& value) { return matches(value, row); });
  });
}

std::vector<std::string> comma_separated(const Arguments& arguments, std::string_view option) {
  return arguments.has(option) ? split(join(arguments.texts(option), ","), ",") : std::vector<std::string>{};
}

}  // namespace

Options filter_options() {
  return {{"device,d", "DEV", "Only this device: part of its name, its host or its id. May be repeated",
           Repetition::repeatable},
          {"kernel", "LIST", "Only these kernels", Repetition::repeatable},
          {"variant", "LIST", "Only these variants: plain, wide, or words of a label, as in 'float4 x2'",
           Repetition::repeatable},
          {"size", "LIST", "Only these array sizes"}};
}

bool device_wanted(const Arguments& arguments, const DeviceKey& device) {
  return !arguments.has("device") ||
         std::ranges::any_of(arguments.texts("device"),
                             [&](const std::string& wanted) { return names_device(wanted, device); });
}

void filter_rows(const Arguments& arguments, std::vector<Row>& rows) {
  const Labels labels{list_of(rows)};
  keep_matching_rows(
      rows, "device", arguments.texts("device"),
      [](const std::string& value, const Row& row) { return names_device(value, row.source()); },
      [&](const Row& row) { return labels.device(row.source()); });
  keep_matching_rows(
      rows, "kernel", comma_separated(arguments, "kernel"),
      [](const std::string& value, const Row& row) { return equal_ignoring_case(value, row.work().kernel); },
      [](const Row& row) { return row.work().kernel; });
  keep_matching_rows(
      rows, "variant", comma_separated(arguments, "variant"),
      [](const std::string& value, const Row& row) { return names_variant(value, row.work()); },
      [&](const Row& row) { return labels.variant(without_array(row.work())); });
  if (const auto text = arguments.text("size")) {
    const std::vector<Bytes> sizes = parse_sizes("size", *text);
    keep_matching_rows(
        rows, "size", {*text},
        [&](const std::string&, const Row& row) {
          return row.work().array && std::ranges::binary_search(sizes, *row.work().array);
        },
        [](const Row& row) { return row.work().array ? std::to_string(row.work().array->value) : ""; });
  }
}

}  // namespace clsweep

#include "cli/commands.hpp"

#include <algorithm>
#include <cctype>
#include <iterator>
#include <map>

#include <fmt/format.h>

#include "base/console.hpp"
#include "base/errors.hpp"
#include "base/list.hpp"
#include "point/axes.hpp"
#include "views/text/labels.hpp"

namespace clsweep {
namespace {

std::string first_of(std::vector<std::string> names) {
  constexpr std::size_t most_listed = 16;
  if (names.size() > most_listed) {
    names[most_listed] = fmt::format("and {} more", names.size() - most_listed);
    names.resize(most_listed + 1);
  }
  return join(names, ", ");
}

bool has_word(const std::string& text, const std::string& word) {
  const auto in_word = [&](std::size_t i) {
    return i < text.size() && std::isalnum(static_cast<unsigned char>(text[i])) != 0;
  };
  for (std::size_t at = text.find(word); at != std::string::npos; at = text.find(word, at + 1))
    if ((at == 0 || !in_word(at - 1)) && !in_word(at + word.size()))
      return true;
  return false;
}

// A whole name, host or id wins over a whole word, and that over a part of one: H200 is no GH200.
std::vector<DeviceKey> devices_named(std::string_view option, const std::string& text,
                                     const std::vector<DeviceKey>& all) {
  const Labels labels{all, {}};
  const std::string wanted = lower_case(text);
  const auto closeness = [&](const DeviceKey& key) {
    const std::string model = lower_case(key.device);
    if (wanted == model || wanted == lower_case(key.host) || wanted == lower_case(key.device_id) ||
        wanted == lower_case(labels.device(key)))
      return 3;
    return has_word(model, wanted) ? 2 : model.find(wanted) != std::string::npos ? 1 : 0;
  };
  const int best = all.empty() ? 0 : closeness(std::ranges::max(all, {}, closeness));
  if (best == 0)
    throw InputError(
        fmt::format("--{} {} matches no row; choose among: {}", option, text,
                    first_of(texts_of(all, [&](const DeviceKey& key) { return labels.device(key); }))));
  std::vector<DeviceKey> found;
  std::ranges::copy_if(all, std::back_inserter(found),
                       [&](const DeviceKey& key) { return closeness(key) == best; });
  return found;
}

// What becomes of each device that is wanted.
std::map<DeviceKey, DeviceKey> chosen_devices(const Arguments& arguments, const std::vector<DeviceKey>& all) {
  std::map<DeviceKey, DeviceKey> chosen;
  std::size_t place = 0;
  for (const std::string& text : arguments.texts("device")) {
    ++place;
    for (const DeviceKey& key : devices_named("device", text, all))
      chosen.try_emplace(key, DeviceKey{key.host, key.device, key.device_id, place});
  }
  if (place == 0)
    for (const DeviceKey& key : all)
      chosen.emplace(key, key);
  for (const auto& [text, name] : assignments_of(arguments, "name", "H100=Hopper"))
    for (const DeviceKey& key : devices_named("name", text, all))
      if (const auto found = chosen.find(key); found != chosen.end())
        found->second.device = name;
  std::set<DeviceKey> distinct;
  for (const auto& [old, now] : chosen)
    if (!distinct.insert({now.host, now.device, now.device_id}).second)
      throw InputError(
          fmt::format("--name would make two devices one, called {}; give each its own name", now.device));
  return chosen;
}

// Returns the names of the others.
std::vector<std::string> keep_devices(const Arguments& arguments, Results& results,
                                      std::set<DeviceKey>& kept) {
  std::set<DeviceKey> present;
  for (const Input& file : results.files)
    for (const auto& [stated, origin] : file.origins)
      present.insert(origin->source);
  const std::vector<DeviceKey> all(present.begin(), present.end());
  const auto chosen = chosen_devices(arguments, all);
  std::erase_if(results.rows, [&](const Row& row) { return !chosen.contains(row.source()); });
  std::erase_if(results.files, [&](const Input& file) {
    return !file.origins.empty() && std::ranges::none_of(file.origins, [&](const auto& origin) {
      return chosen.contains(origin.second->source);
    });
  });
  std::erase_if(results.studies, [&](const Study* study) {
    return std::ranges::count(results.files, study->command.name, &Input::kind) == 0;
  });
  const auto update = [&](DeviceKey& key) {
    if (const auto found = chosen.find(key); found != chosen.end())
      kept.insert(key = found->second);
  };
  for (Input& file : results.files) {
    for (const auto& [stated, origin] : file.origins)
      update(origin->source);
    if (file.run)
      std::ranges::for_each(file.run->devices, update);
  }
  std::erase_if(present, [&](const DeviceKey& key) { return chosen.contains(key); });
  const Labels labels{all, {}};
  return texts_of(present, [&](const DeviceKey& key) { return labels.device(key); });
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

// Every value must match something, so that a slip in one does not silently drop a curve. Returns what went,
// as "kernel add, dot".
template <class Matches, class Spell>
std::string keep_matching_rows(std::vector<Row>& rows, std::string_view option,
                               const std::vector<std::string>& values, const Matches& matches,
                               const Spell& spell) {
  if (values.empty())
    return "";
  const auto spellings = [&](const auto& admits) {
    std::set<std::pair<std::size_t, std::string>> seen;  // So that numbers ascend.
    for (const Row& row : rows)
      if (const std::string text = admits(row) ? spell(row) : ""; !text.empty())
        seen.emplace(number_from<std::size_t>(text).value_or(0), text);
    return first_of(texts_of(seen, [](const auto& entry) { return entry.second; }));
  };
  for (const std::string& value : values) {
    if (std::ranges::any_of(rows, [&](const Row& row) { return matches(value, row); }))
      continue;
    const std::string choices = spellings([](const Row&) { return true; });
    throw InputError(
        fmt::format("--{} {} matches no row; {}", option, value,
                    choices.empty() ? "the files have no such column" : "choose among: " + choices));
  }
  const auto unwanted = [&](const Row& row) {
    return std::ranges::none_of(values, [&](const std::string& value) { return matches(value, row); });
  };
  const std::string gone = spellings(unwanted);
  if (std::erase_if(rows, unwanted) == 0)
    return "";
  return gone.empty() ? fmt::format("rows with no {}", option) : fmt::format("{} {}", option, gone);
}

template <class Count, class Part>
std::string keep_counts(std::vector<Row>& rows, const Arguments& arguments, std::string_view option,
                        const Part& part) {
  std::vector<Count> wanted;
  if (const auto text = arguments.text(option)) {
    if constexpr (std::is_same_v<Count, Bytes>)
      wanted = parse_sizes(option, *text);
    else
      for (const std::uint64_t count : parse_counts(option, *text, std::uint64_t{1} << 53U))
        wanted.emplace_back(count);
  }
  return keep_matching_rows(
      rows, option, arguments.texts(option),
      [&](const std::string&, const Row& row) {
        return part(row) && std::ranges::binary_search(wanted, *part(row));
      },
      [&](const Row& row) { return part(row) ? std::to_string(part(row)->value) : ""; });
}

std::vector<std::string> comma_separated(const Arguments& arguments, std::string_view option) {
  return arguments.has(option) ? split(join(arguments.texts(option), ","), ",") : std::vector<std::string>{};
}

}  // namespace

Options filter_options() {
  return under_heading(
      "Filter options",
      {{"device,d", "DEV",
        "Only this device: part of its name, its host or its id. Repeat it to put several in order",
        Repetition::repeatable},
       {"name", "DEV=NAME,...", "Rename devices in the output", Repetition::repeatable},
       {"kernel", "LIST", "Only these kernels", Repetition::repeatable},
       {"variant", "LIST", "Only these variants: plain, wide, or words of a label, as in 'float4 x2'",
        Repetition::repeatable},
       {"size", "LIST", "Only these array sizes"},
       {"groups", "LIST", "Only these workgroup counts"},
       {"group-size", "LIST", "Only these workgroup sizes"}});
}

Selection apply_filters(const Arguments& arguments, Results& results) {
  Selection selection;
  std::vector<std::string> devices_gone = keep_devices(arguments, results, selection.devices);
  std::vector<Row>& rows = results.rows;
  const Labels labels{list_of(rows)};
  std::set<DeviceKey> emptied;
  for (const Row& row : rows)
    emptied.insert(row.source());
  std::vector<std::string> parts{
      "",
      keep_matching_rows(
          rows, "kernel", comma_separated(arguments, "kernel"),
          [](const std::string& value, const Row& row) {
            return equal_ignoring_case(value, row.work().kernel);
          },
          [](const Row& row) { return row.work().kernel; }),
      keep_matching_rows(
          rows, "variant", comma_separated(arguments, "variant"),
          [](const std::string& value, const Row& row) { return names_variant(value, row.work()); },
          [&](const Row& row) { return labels.variant(without_array(row.work())); }),
      keep_counts<Bytes>(rows, arguments, "size", [](const Row& row) { return row.work().array; }),
      keep_counts<Workgroups>(rows, arguments, "groups", [](const Row& row) { return row.launch.groups; }),
      keep_counts<GroupSize>(rows, arguments, "group-size",
                             [](const Row& row) { return row.launch.group_size; })};
  for (const Row& row : rows)
    emptied.erase(row.source());
  for (const DeviceKey& key : emptied)
    devices_gone.push_back(labels.device(key));
  if (!devices_gone.empty())
    parts.front() = "all of " + first_of(devices_gone);
  std::erase(parts, "");
  if (!parts.empty()) {
    selection.left_out = fmt::format("Left out by the filters: {}.", join(parts, "; "));
    notice(selection.left_out);
  }
  return selection;
}

}  // namespace clsweep

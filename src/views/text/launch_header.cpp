// Recommendations as C. A file's own text appears only in string literals, with every doubtful byte escaped.

#include <algorithm>
#include <cctype>
#include <functional>
#include <map>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <boost/algorithm/string/case_conv.hpp>

#include "analysis/recommend/recommendation.hpp"
#include "base/errors.hpp"
#include "point/axes.hpp"
#include "views/text/patterns.hpp"
#include "views/text/summary.hpp"

namespace clsweep {
namespace {

constexpr std::string_view header_opening = R"(
/* Launches by device and length, written by clsweep recommend. C99 or C++.
 *
 * Each function at the end takes
 *   device          CL_DEVICE_NAME; for AMD's driver, CL_DEVICE_BOARD_NAME_AMD where it has one
 *   compute_units   CL_DEVICE_MAX_COMPUTE_UNITS; on an Intel GPU, its Xe-cores. Used only for unknown devices
 *   max_group_size  CL_DEVICE_MAX_WORK_GROUP_SIZE. Used only for unknown devices
 *   elements        the length of an array; with a stride or an offset, the elements that are read of it
 * A device that was measured gets its own best launch at the nearest length. Any other gets the rule that did
 * best on the worst of them, with no hint and with a finish that every device has.
 */
#ifndef CLSWEEP_TYPES_AND_PICKING
#define CLSWEEP_TYPES_AND_PICKING
typedef struct {
  const char* variant; /* As the second line of a file from 'clsweep tune --emit' names it. */
  unsigned width, unroll;
  const char *layout, *hints, *finish;
  size_t groups; /* 0 for a kernel with a work-item for each element: its range decides. */
  size_t group_size;
  double share_of_peak; /* Of the device's best at the length that was measured; 0 for an unknown device. */
  size_t local_size[3]; /* The group's sides, whose product is group_size. */
} clsweep_launch;

typedef enum { CLSWEEP_PER_UNIT, CLSWEEP_COVER, CLSWEEP_FIXED, CLSWEEP_AS_GIVEN } clsweep_count;

typedef struct {
  const char* device;       /* NULL for any. */
  unsigned long long below; /* Elements; 0 for any. */
  clsweep_count count;
  size_t most_groups; /* 0 for no limit. */
  clsweep_launch launch;
} clsweep_rule;

static inline int clsweep_is_device(const char* wanted, const char* name) {
  const size_t length = strlen(wanted);
  name += strspn(name, " ");
  return strncmp(name, wanted, length) == 0 && name[length + strspn(name + length, " ")] == '\0';
}

static inline clsweep_launch clsweep_pick(const clsweep_rule* rule, const char* device, size_t compute_units,
                                          size_t max_group_size, unsigned long long elements) {
  clsweep_launch launch;
  unsigned long long a_group, cover;
  while ((rule->device && !(device && clsweep_is_device(rule->device, device))) ||
         (rule->below && elements >= rule->below))
    ++rule;
  launch = rule->launch;
  if (!rule->device && max_group_size > 0 && launch.group_size > max_group_size &&
      launch.local_size[0] == launch.group_size)
    launch.group_size = launch.local_size[0] = max_group_size;
  a_group = (unsigned long long)launch.group_size * launch.width * launch.unroll;
  cover = elements > a_group ? (elements - 1) / a_group + 1 : 1;
  if (rule->count == CLSWEEP_PER_UNIT && compute_units > 0)
    launch.groups *= compute_units;
  /* More groups than cover the array would have nothing to do. */
  if (rule->count == CLSWEEP_COVER || (rule->count != CLSWEEP_AS_GIVEN && launch.groups > cover))
    launch.groups = (size_t)cover;
  if (rule->most_groups && launch.groups > rule->most_groups)
    launch.groups = rule->most_groups;
  return launch;
}
#endif
)";

bool is_plain(char letter) {
  return letter > 0 && std::isalnum(letter) != 0;
}

std::string c_name(std::string text) {
  std::ranges::replace_if(text, std::not_fn(is_plain), '_');
  return text;
}

std::string c_string(std::string_view text) {
  std::string literal = "\"";
  for (const char letter : text)
    literal += is_plain(letter) || std::string_view{" -+=_.,:@()"}.find(letter) != std::string_view::npos
                   ? std::string{letter}
                   : fmt::format("\\{:03o}", static_cast<unsigned char>(letter));
  return literal + "\"";
}

std::string rule_line(const LaunchRule& rule, std::optional<Workgroups> most) {
  constexpr ByName<RuleKind, std::string_view> counts{{"PER_UNIT", "COVER", "FIXED"}};
  const WorkKey& work = rule.work;
  return fmt::format(
      "      {{{}, {}ULL, CLSWEEP_{}, {},\n       {{{}, {}, {}, {}, {}, {}, {}, {}, {:.3f}, {{{}}}}}}},\n",
      rule.model ? c_string(*rule.model) : "NULL", rule.below.value_or(Elements{}).value,
      rule.as_given ? "AS_GIVEN" : counts[rule.groups.kind], most.value_or(Workgroups{}).value,
      c_string(label_of(work, [](const SweepAxis& axis) { return axis.word != nullptr; })),
      work.width.value_or(Width{1}).value, work.unroll.value_or(Unroll{1}).value, c_string(work.layout),
      c_string(work.hints), c_string(work.finish), rule.groups.count.value_or(Workgroups{}).value,
      rule.shape.size().value, rule.share_of_peak.value, fmt::join(rule.shape.sides, ", "));
}

}  // namespace

std::string launch_header(const Advice& advice, const std::string& guard) {
  std::string functions;
  std::map<std::string, int> names;
  for (const JobAdvice& one : advice.jobs) {
    const WorkKey& job = one.job;
    std::string rules;
    for (const LaunchRule& rule : launch_rules(one, advice.most_groups))
      rules += rule_line(rule, advice.most_groups);
    if (rules.empty())
      continue;
    Words parts{"clsweep",
                job.finish,
                job.shadows_built_in() ? "user" : "",
                job.kernel,
                job.type,
                pattern_text(job),
                job.method == name(Method::waited) ? job.method : ""};
    std::erase(parts, "");
    std::string function = c_name(join(parts, "_"));
    if (const int uses = ++names[function]; uses > 1)
      function += fmt::format("_{}", uses);
    if (one.devices.front().front()->conditions)
      functions += "\n" + wrapped(fmt::format("{} */", captured_caution), "/* ");
    functions += fmt::format(
        "\n/* Timed by {}. */\nstatic inline clsweep_launch {}(const char* device, size_t compute_units,\n"
        "    size_t max_group_size, unsigned long long elements) {{\n  static const clsweep_rule rules[] = "
        "{{\n{}  }};\n"
        "  return clsweep_pick(rules, device, compute_units, max_group_size, elements);\n}}\n",
        job.method.empty() ? "the device's events" : job.method + " calls", function, rules);
  }
  if (functions.empty())
    throw InputError(
        "no launch was measured with so few groups; raise --max-groups, or sweep with fewer --groups");
  return fmt::format(
      "#ifndef CLSWEEP_{0}\n#define CLSWEEP_{0}\n\n#include <stddef.h>\n#include "
      "<string.h>\n{1}{2}\n#endif\n",
      c_name(boost::to_upper_copy(guard)), header_opening, functions);
}

}  // namespace clsweep

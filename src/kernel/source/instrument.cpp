#include "kernel/source/instrument.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <numeric>
#include <span>
#include <tuple>

#include <fmt/format.h>

#include "base/text.hpp"
#include "kernel/source/source.hpp"
#include "kernel/source/types.hpp"

namespace clsweep {
namespace {

using enum NodeKind;

constexpr std::string_view state = "private clsweep_State* clsweep_state";
constexpr unsigned in_a_task = 8;  // As in cl/observe.cl.

// Changes to a text. At one offset, what closes comes first, and wrappers nest by their extents.
class Edits {
 public:
  void wrap(std::size_t begin, std::size_t end, std::string before, std::string after) {
    const auto order = std::ssize(edits_);
    edits_.push_back({{begin, 1, -static_cast<std::ptrdiff_t>(end), order}, begin, std::move(before)});
    edits_.push_back({{end, 0, -static_cast<std::ptrdiff_t>(begin), -order}, end, std::move(after)});
  }
  void wrap(const Node& node, std::string before, std::string after) {
    wrap(node.begin, node.end, std::move(before), std::move(after));
  }
  void insert(std::size_t at, std::string text) {
    edits_.push_back({{at, 1, PTRDIFF_MIN, std::ssize(edits_)}, at, std::move(text)});
  }
  void replace(std::size_t begin, std::size_t end, std::string text) {
    edits_.push_back({{begin, 2, 0, 0}, end, std::move(text)});
  }

  std::string applied_to(std::string_view text) {
    std::ranges::sort(edits_, {}, &Edit::place);
    std::string result;
    std::size_t done = 0;
    for (const auto& [place, end, addition] : edits_) {
      result.append(text.substr(done, std::max(done, std::get<0>(place)) - done)).append(addition);
      done = std::max(done, end);
    }
    return result.append(text.substr(done));
  }

 private:
  struct Edit {
    std::tuple<std::size_t, int, std::ptrdiff_t, std::ptrdiff_t> place;
    std::size_t end;  // Of what it replaces.
    std::string text;
  };
  std::vector<Edit> edits_;
};

// Of a vector with these lanes, those that `.xy`, `.s0f` or `.hi` chooses.
std::vector<unsigned> chosen_lanes(const std::vector<unsigned>& lanes, const std::string& accessor) {
  std::vector<unsigned> chosen;
  const bool is_half = accessor == "lo" || accessor == "hi" || accessor == "even" || accessor == "odd";
  const std::size_t half = std::bit_ceil(lanes.size()) / 2;
  for (std::size_t i = 0; is_half && i < lanes.size(); ++i)
    if (accessor.size() == 2 ? (i < half) == (accessor == "lo") : (i % 2 == 0) == (accessor == "even"))
      chosen.push_back(lanes[i]);
  if (is_half)
    return chosen;
  const bool is_numeric = accessor.starts_with('s');
  for (const char letter : accessor.substr(is_numeric ? 1 : 0))
    if (const std::size_t lane = is_numeric ? std::string_view{"0123456789abcdef"}.find(letter)
                                            : std::string_view{"xyzwrgba"}.find(letter) % 4;
        lane < lanes.size())
      chosen.push_back(lanes[lane]);
  return chosen;
}

// Clang spells atomic_uint as _Atomic(unsigned int), which OpenCL C does not have.
std::string as_in_opencl(std::string_view type) {
  const std::vector<std::string> parts = split(type, "()");
  if (parts.size() != 3 || !parts[0].ends_with("_Atomic"))
    return std::string{type};
  return fmt::format("{}atomic_{} {}", parts[0].substr(0, parts[0].rfind("_Atomic")),
                     describe(data_type_from(parts[1]).value_or(DataType{ElementType::int32})), parts[2]);
}

// An image or a sampler tells nothing of itself, so each such parameter gets a twin: the number of the
// image's array, or the sampler's bits.
bool needs_twin(const Node& node) {
  return is_image(node.plain_type) || is_sampler(node.plain_type);
}

// Roughly what it costs a GPU, in additions.
unsigned operations_in(const Node& node, const DataFlow& flow) {
  constexpr unsigned division = 8;
  constexpr unsigned library_function = 48;
  constexpr auto cheap = std::to_array<std::string_view>(
      {"mad",    "fma",      "mul24",  "min",      "max",   "fmin", "fmax", "abs",
       "fabs",   "clamp",    "select", "convert_", "floor", "ceil", "rint", "trunc",
       "rotate", "popcount", "clz",    "mul_hi",   "mix",   "is",   "dot"});
  if (node.is(binary) || node.is(compound_assignment))
    return node.name.starts_with('/') || node.name.starts_with('%') ? division : 1;
  const auto built_in = flow.built_in_of(node);
  if (!built_in)
    return node.is(increment) || node.is(conditional) ? 1 : 0;
  const std::string& name = node.callee().name;
  if (name.starts_with("get_") || built_in == BuiltIn::vector_load || built_in == BuiltIn::vector_store)
    return 0;
  if (built_in != BuiltIn::plain || name.starts_with("native_") || name.starts_with("half_") ||
      name.ends_with("sqrt"))
    return division;
  return std::ranges::any_of(cheap, [&](std::string_view start) { return name.starts_with(start); })
             ? 2
             : library_function;
}

// The variable that holds the turn of what runs here: its innermost loop's, or else its function's.
std::string turn_at(const Node& node) {
  for (const Node* outer = node.parent; outer != nullptr; outer = outer->parent)
    if (outer->is_loop())
      return fmt::format("clsweep_turn_{}", outer->begin);
  return "clsweep_turn";
}

class Instrumenter {
 public:
  Instrumenter(const ParsedSource& source, const DataFlow& flow, const std::vector<ArrayUse>& arrays,
               const std::vector<KernelTask>& tasks)
      : source_(source), flow_(flow), arrays_(arrays), tasks_(tasks), types_(source.root()) {
    for_each_node(source.root(), [&](const Node& node) {
      if (node.is(packed_attribute))
        for_each_node(node.parent->is(field) ? *node.parent->parent : *node.parent,
                      [&](const Node& member) { packed_.insert(member.id); });
    });
  }

  std::string rewrite(const std::vector<const Node*>& sites) {
    for (const Node* reached : flow_.functions)
      count_turns_and_work(*reached->body());
    for (const Node* reached : flow_.functions)
      for_each_node(*reached->body(), [&](const Node& node) { end_after_an_overrun(node); });
    for (std::size_t i = 0; i < tasks_.size(); ++i)
      announce(tasks_[i], i);
    for (const Node* reached : flow_.functions)
      for_each_node(*reached->body(), [&](const Node& node) { start_turns(node); });
    for (std::size_t i = 0; i < sites.size(); ++i)
      numbers_[sites[i]] = i;
    for (const Node* site : sites)
      report(*site);
    for (const Node& node : source_.root().children)
      if (node.is(function) && node.is_in_text)
        declare(node);
    for (const Node* reached : flow_.functions)
      for_each_node(*reached->body(), [&](const Node& node) { pass_state(node); });
    open_and_close(flow_.entry());
    const bool has_images = std::ranges::any_of(arrays_, &ArrayUse::is_image) || names_a_sampler_;
    return fmt::format(
               "#define CLSWEEP_ARRAYS {}\n#define CLSWEEP_IMAGES {:d}\n#define CLSWEEP_GENERIC {:d}\n",
               std::max<std::size_t>(1, arrays_.size()), has_images,
               std::ranges::any_of(
                   sites,
                   [&](const Node* site) { return flow_.accesses.at(site).space == Space::generic; })) +
           embedded_source("observe.cl") + (has_images ? embedded_source("observe_images.cl") : "") +
           "#line 1 \"copy\"\n" + edits_.applied_to(source_.text());
  }

 private:
  [[nodiscard]] std::size_t opening_after(std::size_t offset) const {
    return source_.text().find('(', offset);
  }

  [[nodiscard]] std::size_t closing_of(std::size_t opening) const {
    for (int depth = 0;; ++opening) {
      const char letter = source_.text().at(opening);
      depth += static_cast<int>(letter == '(') - static_cast<int>(letter == ')');
      if (depth == 0)
        return opening;
    }
  }

  // Each function that is reached takes the state, and the others go.
  void declare(const Node& declared) {
    const Node* definition = flow_.declaration_of({.refers_to = declared.id});
    if (std::ranges::count(flow_.functions, definition) == 0) {
      if (declared.body() != nullptr)
        edits_.replace(declared.begin, declared.end, "");
      return;
    }
    const std::size_t opening = opening_after(declared.name_at);
    const bool has_parameters = std::ranges::count(declared.children, parameter, &Node::kind) > 0;
    std::string more = fmt::format("{}, ulong clsweep_turn", state);
    for (const Node& given : definition->children)
      if (given.is(parameter) && needs_twin(given))
        more += fmt::format(", uint clsweep_twin_{}", given.begin);
    if (definition == &flow_.entry()) {
      more = "global const ulong* clsweep_plan, global ulong* clsweep_log, global ulong* clsweep_samples";
      for (std::size_t i = 0; i < arrays_.size(); ++i)
        more += fmt::format(", global uchar* clsweep_shadow_{}", i);
    } else if (const auto word = std::ranges::find(declared.children, kernel_attribute, &Node::kind);
               word != declared.children.end() && declared.contains(*word)) {
      edits_.replace(word->begin, word->end, "");
    }
    const std::size_t closing = closing_of(opening);
    edits_.replace(has_parameters ? closing : opening + 1, closing, (has_parameters ? ", " : "") + more);
  }

  void run_before(const Node& statement, const std::string& expression) {
    edits_.insert(statement.begin, statement.parent->is(block)
                                       ? expression + ";"
                                       : fmt::format("if ({}, 0) {{}} else ", expression));
  }

  // Each block, and each round of a loop, adds its own operations as it begins.
  void count_turns_and_work(const Node& body) {
    std::string turns;
    std::map<const Node*, std::uint64_t> work;
    for_each_node(body, [&](const Node& node) {
      if (node.is_loop())
        turns += fmt::format("ulong {} = 0;", turn_at(*node.body()));
      const Node* owner = &node;
      while (!owner->is_loop() &&
             (!owner->is(block) || owner->parent->is(switch_statement) || owner->parent->is_loop()))
        owner = owner->parent;
      const std::uint64_t lanes = types_.numbers_in(node.plain_type).value_or(DataType{}).lanes;
      work[owner] += operations_in(node, flow_) * lanes;
    });
    edits_.insert(body.begin + 1, turns);
    for_each_node(body, [&](const Node& node) {
      if (!node.is_loop() && work[&node] == 0)
        return;
      const Node& start = node.is_loop() ? *node.body() : node;
      std::string step = fmt::format("clsweep_state->work += {}", work[&node]);
      if (node.is_loop())
        step += fmt::format(", {} += CLSWEEP_ROUND", turn_at(start));
      if (start.is(block))
        edits_.insert(start.begin + 1, step + ";");
      else
        run_before(start, step);
    });
  }

  void start_turns(const Node& loop) {
    if (loop.is_loop())
      run_before(loop.parent->is(attributed) ? *loop.parent : loop,
                 fmt::format("{} = CLSWEEP_TURN({}, {})", turn_at(*loop.body()), turn_at(loop), loop.begin));
  }

  // A loop that looks for something beyond an array's end would never find it. One with a barrier must go on
  // alike in all.
  void end_after_an_overrun(const Node& loop) {
    const auto waits = [&](const Node& node) {
      return flow_.built_in_of(node) == BuiltIn::barrier || flow_.built_in_of(node) == BuiltIn::collective;
    };
    if (loop.is_loop() && flow_.control_of(*loop.body()).data != 0 && !flow_.reaches(loop, waits))
      edits_.insert(loop.body()->begin, "if (clsweep_state->has_overrun) break; else ");
  }

  std::string twin_of(const Node& expression) {
    const Node& bare = expression.bare();
    if (!needs_twin(bare)) {
      names_a_sampler_ = true;
      return fmt::format("clsweep_sampler({})", source_.text_of(bare));
    }
    const Node* declared = bare.is(reference) ? flow_.declaration_of(bare) : nullptr;
    if (declared != nullptr && declared->is(parameter))
      return fmt::format("clsweep_twin_{}", declared->begin);
    if (declared == nullptr || declared->children.empty())
      throw NotObserved(
          fmt::format("{} chooses an image or a sampler while it runs", describe(source_.line_of(bare))));
    return twin_of(declared->children.front());
  }

  void pass_state(const Node& node) {
    if (!node.is(call))
      return;
    const Node& name = node.callee();
    const auto built_in = flow_.built_in_of(node);
    if (!built_in) {
      std::string more = fmt::format("{}clsweep_state, CLSWEEP_TURN({}, {})",
                                     node.children.size() > 1 ? ", " : "", turn_at(node), node.end);
      for (const Node& argument : std::span{node.children}.subspan(1))
        if (needs_twin(argument))
          more += ", " + twin_of(argument);
      return edits_.insert(node.end - 1, more);
    }
    if (name.name == "work_group_barrier")  // Its scope goes.
      edits_.replace(node.children[1].end, node.end - 1, "");
    if (built_in == BuiltIn::barrier || name.name.starts_with("get_global_") || name.name == "get_group_id" ||
        name.name == "get_num_groups" || name.name == "get_work_dim")
      edits_.replace(name.begin, name.end,
                     "clsweep_" + (name.name == "work_group_barrier" ? "barrier" : name.name));
  }

  void open_and_close(const Node& entry) {
    const Node& body = *entry.body();
    std::string start = fmt::format(
        "clsweep_State clsweep_own; {} = &clsweep_own; clsweep_begin(clsweep_state, clsweep_plan, "
        "clsweep_log, clsweep_samples); const ulong clsweep_turn = 0;",
        state);
    for (std::size_t i = 0; i < arrays_.size(); ++i) {
      const Node& array = *flow_.arrays[i];
      const std::string watch =
          fmt::format(" clsweep_watch(clsweep_state, {0}, (size_t){1}{2}, clsweep_shadow_{0});", i,
                      array.is(variable) ? "&" : "", arrays_[i].is_image ? "0" : array.name);
      if (arrays_[i].is_image)
        start += fmt::format(" const uint clsweep_twin_{} = {};", array.begin, i);
      if (array.is(variable))
        edits_.insert(array.parent->end, watch);
      else
        start += watch;
    }
    for (std::size_t i = 0; const Node& given : entry.children)
      if (given.is(parameter) && is_sampler(given.plain_type))
        start += fmt::format(" const uint clsweep_twin_{} = clsweep_plan[CLSWEEP_SAMPLERS + {}];",
                             given.begin, i++);
    edits_.replace(body.begin, body.begin + 1, "{" + start);
    edits_.insert(body.end - 1, "clsweep_end(clsweep_state);");
    for_each_node(body, [&](const Node& node) {
      if (node.is(return_statement))
        edits_.insert(node.end,
                      node.children.empty() ? " clsweep_end(clsweep_state)" : ", clsweep_end(clsweep_state)");
    });
  }

  void announce(const KernelTask& task, std::size_t number) {
    std::string hash = std::to_string(number);
    for (const std::string& index : task.indices) {
      const bool is_virtual = !index.starts_with("get_local_") && !index.starts_with("get_enqueued_");
      hash = fmt::format("clsweep_mix({}, {}{})", hash, is_virtual ? "clsweep_" : "", index);
    }
    for (const Node* declared : task.variables) {
      const ArraySet targets = flow_.contents_of(*declared).arrays & ~program_scope;
      // Buffers may lie elsewhere in another launch.
      hash = is_pointer(declared->plain_type) && targets != 0
                 ? fmt::format("clsweep_mix({}, (size_t){} - clsweep_state->base[{}])", hash, declared->name,
                               std::countr_zero(targets))
                 : fmt::format("clsweep_mix_bytes({0}, (private const uchar*)&{1}, sizeof({1}))", hash,
                               declared->name);
    }
    run_before(*task.first,
               fmt::format("clsweep_task(clsweep_state, {}, {:d})", hash, task.reads_outer_data));
  }

  [[nodiscard]] unsigned kind_of(const Node& site) const {
    const bool is_in_task =
        !flow_.entry().contains(site) ||
        std::ranges::any_of(tasks_, [&](const KernelTask& task) { return task.contains(site); });
    return static_cast<unsigned>(flow_.accesses.at(&site).kind) + (is_in_task ? in_a_task : 0);
  }

  // What cl/observe.cl's macros take first: the space, the type, the kind, the turn, and its arrays in two
  // halves.
  [[nodiscard]] std::string site_words(const Node& site, std::string_view type) const {
    const Access& access = flow_.accesses.at(&site);
    ArraySet in_local = 0;
    ArraySet addressable = program_scope;
    for (std::size_t i = 0; i < arrays_.size(); ++i) {
      in_local |= arrays_[i].space == Space::local ? ArraySet{1} << i : 0;
      addressable |= arrays_[i].is_image ? 0 : ArraySet{1} << i;
    }
    const ArraySet arrays = access.address.arrays != 0 ? access.address.arrays : addressable;
    if (type.find_first_of(",[") != type.npos || type.find("(unnamed") != type.npos ||
        type.find("(anonymous") != type.npos)
      throw NotObserved(fmt::format("{} accesses a type that has no name", describe(source_.line_of(site))));
    const std::array spaces{"global", "constant", "local", "generic"};
    return fmt::format("clsweep_in_{}, {}, {}, {} + {}, {:#x}UL, {:#x}UL",
                       spaces.at(static_cast<std::size_t>(access.space)), as_in_opencl(type), kind_of(site),
                       turn_at(site), numbers_.at(&site), arrays & ~in_local, arrays & in_local);
  }

  // The vector of which the lvalue is a part, and its lanes. Or else the lvalue itself.
  [[nodiscard]] std::pair<const Node*, std::vector<unsigned>> vector_behind(const Node& lvalue) const {
    if (lvalue.is(parentheses))
      return vector_behind(lvalue.children.front());
    if (lvalue.is(subscript) && lvalue.children.front().is_lvalue)
      throw NotObserved(
          fmt::format("{} takes a lane of a vector by its index", describe(source_.line_of(lvalue))));
    if (!lvalue.is(swizzle))
      return {&lvalue, {}};
    const Node& base = lvalue.children.front();
    auto [vector, lanes] = base.is_lvalue ? vector_behind(base) : std::pair{&base, std::vector<unsigned>{}};
    if (lanes.empty()) {
      lanes.resize(types_.numbers_in(pointee_of(vector->plain_type)).value_or(DataType{}).lanes);
      std::iota(lanes.begin(), lanes.end(), 0U);
    }
    return {vector, chosen_lanes(lanes, lower_case(split(source_.text_of(lvalue), ".>").back()))};
  }

  void report_lvalue(const Node& site) {
    if (any_node(site, [&](const Node& node) { return node.is(member) && packed_.contains(node.refers_to); }))
      throw NotObserved(fmt::format("{} accesses a packed struct", describe(source_.line_of(site))));
    const auto [whole, lanes] = vector_behind(site);
    const std::string_view type = whole->is_lvalue ? whole->type : pointee_of(whole->plain_type);
    const unsigned mask = std::accumulate(lanes.begin(), lanes.end(), 0U,
                                          [](unsigned all, unsigned lane) { return all | 1U << lane; });
    const std::string size =
        lanes.empty() ? fmt::format("sizeof({})", type)
                      : std::to_string(size_of(types_.numbers_in(type).value_or(DataType{}).scalar).value);
    edits_.wrap(*whole,
                fmt::format("({}CLSWEEP_AT({}, {}, {}, {}(", whole->is_lvalue ? "*" : "",
                            site_words(site, type), size, std::max(mask, 1U), whole->is_lvalue ? "&" : ""),
                ")))");
  }

  void report_texels(const Node& image, const Node& call) {
    const Node& coordinates = coordinates_in(call);
    const Node& sampler = call.children[2];
    edits_.wrap(
        coordinates,
        fmt::format("clsweep_texels_at_{}(clsweep_state, {}, {}, {}, {}, (",
                    describe(types_.numbers_in(coordinates.plain_type).value_or(DataType{})), twin_of(image),
                    &sampler == &coordinates ? "0" : twin_of(sampler), kind_of(image), numbers_.at(&image)),
        "))");
  }

  void report(const Node& site) {
    const Node* call = flow_.accesses.at(&site).call;
    if (call == nullptr)
      return report_lvalue(site);
    if (is_image(site.plain_type))
      return report_texels(site, *call);
    const Node& name = call->callee();
    const BuiltIn built_in = built_in_named(name.name);
    const std::string words = site_words(site, pointee_of(site.plain_type));
    if (built_in == BuiltIn::atomic || built_in == BuiltIn::second_result || built_in == BuiltIn::plain)
      return edits_.wrap(
          site,
          fmt::format("CLSWEEP_AT({}, sizeof({}), 1, (", words, as_in_opencl(pointee_of(site.plain_type))),
          "))");
    if (built_in == BuiltIn::group_copy && &site != &call->children[1])
      return;
    for (const Node& argument : std::span{call->children}.subspan(1))
      edits_.wrap(argument, "(", ")");
    std::string macro;
    if (built_in == BuiltIn::group_copy) {
      const Node& from = call->children[2];
      if (!numbers_.contains(&from))
        throw NotObserved(
            fmt::format("{} copies from the program's own variable", describe(source_.line_of(site))));
      const char* kind = call->children.size() == 5                       ? "COPY"
                         : flow_.accesses.at(&site).space == Space::local ? "GATHER"
                                                                          : "SCATTER";
      macro = fmt::format("CLSWEEP_{}({}, ({}), ({}), ", kind, name.name, words,
                          site_words(from, pointee_of(from.plain_type)));
    } else {
      const std::size_t digits = std::min(name.name.find_first_of("0123456789"), name.name.size());
      const unsigned lanes = number_from<unsigned>(split(name.name.substr(digits), "_").front()).value_or(1);
      const bool is_padded = lanes == 3 && name.name.find("a_half") != std::string::npos;
      macro = fmt::format("CLSWEEP_{}({}, {}, {}, {}, ", built_in == BuiltIn::vector_load ? "LOAD" : "STORE",
                          name.name, words, lanes, is_padded ? 4 : lanes);
    }
    edits_.replace(call->begin, opening_after(call->children.front().end) + 1, macro);
  }

  const ParsedSource& source_;
  const DataFlow& flow_;
  const std::vector<ArrayUse>& arrays_;
  const std::vector<KernelTask>& tasks_;
  Types types_;
  std::set<std::uint64_t> packed_;  // Fields that may lie at any address.
  std::map<const Node*, std::size_t> numbers_;
  bool names_a_sampler_ = false;
  Edits edits_;
};

}  // namespace

std::string instrumented(const ParsedSource& source, const DataFlow& flow,
                         const std::vector<ArrayUse>& arrays, const std::vector<const Node*>& sites,
                         const std::vector<KernelTask>& tasks) {
  return Instrumenter{source, flow, arrays, tasks}.rewrite(sites);
}

}  // namespace clsweep

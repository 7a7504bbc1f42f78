// Reads from a kernel's text what its declaration does not say. It claims only what is plain to see.

#include <algorithm>

#include <fmt/format.h>

#include "kernel/source/tokens.hpp"
#include "kernel/spec/signature.hpp"

namespace clsweep {
namespace {

Tokens body_of(const std::string& source, const std::string& entry) {
  const Tokens tokens = tokens_of(source);
  for (auto at = tokens.begin(); (at = std::find(at, tokens.end(), entry)) != tokens.end();)
    if (const auto open = past_bracket(++at, tokens.end());
        open != tokens.end() && *at == "(" && *open == "{")
      return {open, past_bracket(open, tokens.end())};
  return {};
}

struct ArrayUse {
  bool read = false;
  bool written = false;
  bool escapes = false;  // It is used other than as NAME[...], so anything may happen to it.
  // Its first read follows a whole statement that stores to it, so what it held may never be fetched.
  bool read_after_store = false;
  std::set<std::string> indices;
};

ArrayUse use_of(const Tokens& body, const std::string& array) {
  ArrayUse use;
  auto stored = body.end();
  for (auto at = body.begin(); (at = std::find(at, body.end(), array)) != body.end();) {
    const bool has_prefix =
        *(at - 1) == "&" || ((*(at - 1) == "+" || *(at - 1) == "-") && *(at - 2) == *(at - 1));
    const auto after = past_bracket(++at, body.end());
    if (has_prefix || body.end() - after < 2 || *at != "[" || *after == ".") {
      use.escapes = true;
      continue;
    }
    use.indices.insert(join(Tokens{at + 1, after - 1}, ""));
    const std::string signs = *after + *(after + 1);
    const bool stores = signs.starts_with('=') && signs != "==";
    const bool updates = signs == "++" || signs == "--" || signs == "<<" || signs == ">>" ||
                         (signs.ends_with('=') && std::string_view{"+-*/%&|^"}.find(signs[0]) != signs.npos);
    use.read_after_store |= !stores && !use.read && stored < at;
    stored = stores ? std::min(stored, std::find(after, body.end(), ";")) : stored;
    use.written |= stores || updates;
    use.read |= !stores;
    use.escapes |= signs == "<<" || signs == ">>";
  }
  return use;
}

struct Drafter {
  const Signature& signature;
  Tokens body;
  std::vector<std::string> arguments;
  std::string keys;
  std::string sections;
  std::vector<std::string> doubts;
  std::set<std::string> indices;
  std::set<std::uint64_t> lanes;

  void doubt(const std::string& section, const std::string& key, const std::string& question) {
    (section.empty() ? keys : sections) +=
        fmt::format("{}{} = ?  # {}\n", section.empty() ? "" : "[" + section + "]\n", key, question);
    doubts.push_back(fmt::format("{}{}: {}", section.empty() ? "" : "[" + section + "] ", key, question));
  }

  [[nodiscard]] bool has(const Tokens& run) const {
    return std::search(body.begin(), body.end(), run.begin(), run.end()) != body.end();
  }

  // Where a decision on data has been taken before its first use.
  [[nodiscard]] bool may_be_passed_over(const std::string& array) const {
    const auto first_use = std::ranges::find(body, array);
    bool has_data = false;
    for (auto at = body.begin(); at < first_use; ++at) {
      if (*at == "if" || *at == "while" || *at == "switch") {
        const auto end = past_bracket(at + 1, body.end());
        if (end <= first_use && (has_data || std::find(at, end, "[") != end))
          return true;
      } else if (has_data && (*at == "?" || ((*at == "&" || *at == "|") && *(at + 1) == *at))) {
        return true;
      }
      has_data = has_data || *at == "[";
    }
    return false;
  }

  std::string role_of_array(const Parameter& array) {
    const ArrayUse use = use_of(body, array.name);
    if (use.written && !use.read && use.indices == std::set<std::string>{"get_group_id(0)"}) {
      doubt("", "fold", fmt::format("how the results in {} combine: sum, max or min", array.name));
      return "partials";
    }
    const bool role_is_known =
        array.is_const || (!use.escapes && !use.read_after_store && (use.read || use.written));
    if (!role_is_known)
      doubts.push_back(fmt::format("arguments: whether {} is in, out or inout", array.name));
    if (use.read && may_be_passed_over(array.name) && keys.find("bytes =") == std::string::npos)
      doubt(
          "", "bytes",
          fmt::format("what a launch moves, as 8 * elements, since {} may be read only in part", array.name));
    const bool may_index = !array.type || array.type->is_struct ||
                           (!is_floating(array.type->scalar) && size_of(array.type->scalar) > Bytes{2});
    if (may_index && (use.read || array.is_const))
      doubt(array.name, "file", "its data, as .npy or raw; or drop this line if random values will do");
    else if (use.escapes || use.indices.size() != 1 || (!indices.empty() && indices != use.indices) ||
             use.indices.begin()->find_first_of("[*/%") != std::string::npos)
      doubt(array.name, "length", "its elements, as 1000000 or elements / 32");
    else
      indices = use.indices;
    lanes.insert(array.type ? array.type->lanes : 1);
    return !role_is_known ? "?" : !use.written ? "in" : use.read ? "inout" : "out";
  }

  std::string role_of_value(const Parameter& value) {
    const auto is_integer = [](const Parameter& one) {
      return one.space == Space::value && one.type && one.type->lanes == 1 && !is_floating(one.type->scalar);
    };
    const auto is_named = [&](const std::string& word) {
      return std::ranges::count(signature.parameters, word, &Parameter::name) > 0;
    };
    if (is_integer(value) && is_named("first") && is_named("count") && from_name<Role>(value.name) &&
        is_extent(*from_name<Role>(value.name)))
      return value.name;
    const bool bounds_index = indices.size() == 1 && (has({*indices.begin(), "<", value.name}) ||
                                                      has({*indices.begin(), ">", "=", value.name}));
    if (is_integer(value) && bounds_index && std::ranges::count_if(signature.parameters, is_integer) == 1 &&
        lanes.size() == 1) {
      if (lanes.contains(1))
        return "length";
      sections += fmt::format("[{}]\nvalue = elements / {}\n", value.name, *lanes.begin());
    } else {
      doubt(value.name, "value",
            "of type " + value.spelling + (is_integer(value) ? ", as 1000 or elements" : ""));
    }
    return "value";
  }

  void draft_launch() {
    if (has({"get_global_id", "(", "1"}) || has({"get_group_id", "(", "1"})) {
      keys += "launch = each\n";
      doubt("", "range", "the work-items, as 4096 x 4096");
    } else if (has({"get_global_size"}) || has({"get_num_groups"})) {
      keys += "launch = any\n";
    } else if (indices.size() == 1 && (indices.contains("get_global_id(0)") ||
                                       has({*indices.begin(), "=", "get_global_id", "(", "0", ")", ";"}))) {
      keys += "launch = each\n";
    } else {
      doubt("", "launch",
            "any, if it covers its work with any launch; each, if it takes a work-item an element");
    }
  }
};

}  // namespace

Draft draft_descriptor(const std::string& source, const std::vector<Signature>& kernels) {
  const Signature& signature = kernels.front();
  Drafter drafter{signature, body_of(source, signature.entry)};
  std::map<std::string, std::string> roles;
  for (const Parameter& parameter : signature.parameters)
    if (parameter.space == Space::global)
      roles[parameter.name] = drafter.role_of_array(parameter);
  for (const Parameter& parameter : signature.parameters) {
    if (parameter.space == Space::local)
      drafter.doubt(parameter.name, "length", "its elements, as group_size");
    if (parameter.space != Space::global)
      roles[parameter.name] = parameter.space == Space::local ? "scratch" : drafter.role_of_value(parameter);
    drafter.arguments.push_back(parameter.name + ":" + roles[parameter.name]);
  }
  drafter.draft_launch();
  if (signature.parameters.empty()) {
    drafter.arguments = {"?"};
    drafter.doubts.emplace_back("arguments: each as NAME:ROLE, in order");
  }
  std::string entry = signature.entry;
  if (kernels.size() > 1) {
    const std::string all = listed(texts_of(kernels, [](const Signature& one) { return one.entry; }));
    drafter.doubts.insert(drafter.doubts.begin(), "kernel: one of " + all);
    entry = fmt::format("?  # One of {}. The rest is for {}", all, entry);
  }
  return {fmt::format("kernel = {}\narguments = {}\n{}{}", entry, join(drafter.arguments, ", "), drafter.keys,
                      drafter.sections),
          drafter.doubts};
}

}  // namespace clsweep

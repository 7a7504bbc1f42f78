// Written for the files of cl/, not for all of C: each definition starts a line, and a branch on macros
// governs one line.

#include <sstream>
#include <utility>

#include <boost/algorithm/string/erase.hpp>

#include "base/text.hpp"
#include "kernel/source/source.hpp"
#include "kernel/spec/expression.hpp"

namespace clsweep {
namespace {

using Lines = std::vector<std::string>;

Lines words_in(std::string_view line) {
  Lines words{""};
  for (const char letter : line.substr(0, line.find("//")))
    if (is_word_letter(letter))
      words.back() += letter;
    else if (!words.back().empty())
      words.emplace_back();
  std::erase(words, "");
  return words;
}

// The macros so far, as a preprocessor's conditions see them.
struct KnownMacros {
  std::map<std::string, std::string> bodies;

  [[nodiscard]] bool is_number(const std::string& name) const {
    return bodies.contains(name) && number_from<int>(bodies.at(name));
  }

  [[nodiscard]] bool hold(std::string condition) const {
    for (std::size_t at = 0; (at = condition.find("defined(")) != std::string::npos;) {
      const std::string test = condition.substr(at, condition.find(')', at) + 1 - at);
      condition.replace(at, test.size(), bodies.contains(words_in(test).back()) ? "1" : "0");
    }
    const Expression expression{condition};
    Scope scope;
    for (const std::string& name : expression.names())
      scope[name] = {is_number(name) ? std::stold(bodies.at(name)) : 0};
    return expression.evaluate(scope).value != 0;
  }
};

// Conditions on what the compiler defines, such as __clang__, stay.
Lines decide_directives(const Lines& source, KnownMacros& macros) {
  enum class Branch { taken, awaited, passed, compilers };
  std::vector<Branch> open;
  Lines kept;
  for (const std::string& line : source) {
    const Lines words = line.starts_with('#') ? words_in(line) : Lines{""};
    const std::string& word = words.front();
    const auto is_live = [&] {
      return std::ranges::all_of(open,
                                 [](Branch one) { return one == Branch::taken || one == Branch::compilers; });
    };
    const auto decide = [&] {
      const bool holds =
          word == "else" || (word.ends_with("def") ? macros.bodies.contains(words[1]) == (word == "ifdef")
                                                   : macros.hold(line.substr(word.size() + 1)));
      return holds ? Branch::taken : Branch::awaited;
    };
    const bool opens = word.starts_with("if");
    if (opens)
      open.push_back(words[1].starts_with("__") ? Branch::compilers : decide());
    const bool decided =
        (opens || word.starts_with("el") || word == "endif") && open.back() != Branch::compilers;
    if (decided && word.starts_with("el"))
      open.back() = open.back() == Branch::awaited ? decide() : Branch::passed;
    while (decided && opens && !kept.empty() && kept.back().starts_with("//"))  // It speaks of the choice.
      kept.pop_back();
    if (!decided && is_live())
      kept.push_back(line);
    if (word == "define" && is_live())
      macros.bodies[words[1]] = trimmed(std::string_view{line}.substr(line.find(words[1]) + words[1].size()));
    if (word == "endif")
      open.pop_back();
  }
  return kept;
}

// Such as the lists of parameters that this variant does not add.
void erase_empty_macros(Lines& source, const KnownMacros& macros) {
  for (std::string& line : source)
    for (const std::string& word : line.starts_with('#') ? Lines{} : words_in(line))
      if (macros.bodies.contains(word) && macros.bodies.at(word).empty())
        boost::erase_first(line, " " + word);
}

// As in `if (INPUTS > 1)` and `if (STORES && whole)`.
Lines decide_branches(const Lines& source, const KnownMacros& macros) {
  Lines kept;
  for (std::size_t i = 0; i < source.size(); ++i) {
    const std::string& line = source[i];
    if (!trimmed(line).starts_with("if (")) {
      kept.push_back(line);
      continue;
    }
    const std::size_t start = line.find('(') + 1;
    const std::size_t end = std::min(line.find(" && "), line.size() - 1);
    const std::string condition = line.substr(start, end - start);
    if (!macros.is_number(words_in(condition).front()))
      kept.push_back(line);
    else if (!macros.hold(condition))
      ++i;
    else if (end == line.size() - 1)
      kept.push_back(source[++i].substr(2));
    else
      kept.push_back(line.substr(0, start) + line.substr(end + 4));
  }
  return kept;
}

// A macro, a type, a function or a directive, with the comment above it.
struct Passage {
  std::string name;  // Empty for what is kept in any case.
  std::string text;
  std::set<std::string> words;
};

std::vector<Passage> passages_of(const Lines& source) {
  std::vector<Passage> passages;
  Passage next;
  std::string head;
  std::ptrdiff_t depth = 0;
  for (const std::string& line : source) {
    if (line.empty() && head.empty())
      next.text = "\n";  // A comment above nothing goes.
    else
      next.text += line + "\n";
    const Lines words = words_in(line);
    next.words.insert(words.begin(), words.end());
    if (head.empty() && !words.empty())
      head = line;
    depth += std::ranges::count(line, '{') - std::ranges::count(line, '}');
    if (head.empty() || depth > 0 || !(head.starts_with('#') || line.ends_with(';') || line.ends_with('}')))
      continue;
    next.name = head.starts_with("#define")   ? words[1]
                : head.starts_with("typedef") ? words.back()
                : head.starts_with("INLINE")  ? words_in(head.substr(0, head.find('('))).back()
                                              : "";
    passages.push_back(std::exchange(next, {}));
    head.clear();
  }
  return passages;
}

}  // namespace

std::string without_dead_code(std::string_view source) {
  Lines lines;
  std::istringstream stream{std::string{source}};
  for (std::string line; std::getline(stream, line);)
    lines.push_back(line);
  KnownMacros macros;
  lines = decide_directives(lines, macros);
  erase_empty_macros(lines, macros);
  const std::vector<Passage> passages = passages_of(decide_branches(lines, macros));
  std::set<std::string> used{""};
  for (std::size_t known = 0; std::exchange(known, used.size()) < used.size();)
    for (const Passage& passage : passages)
      if (used.contains(passage.name))
        used.insert(passage.words.begin(), passage.words.end());
  std::string text;
  for (const Passage& passage : passages)
    if (used.contains(passage.name))
      text += (text.ends_with("}\n") && !passage.text.starts_with('\n') ? "\n" : "") + passage.text;
  return text;
}

}  // namespace clsweep

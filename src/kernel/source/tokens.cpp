#include "kernel/source/tokens.hpp"

#include <algorithm>
#include <map>

#include <boost/algorithm/string/erase.hpp>

#include "base/text.hpp"
#include "kernel/spec/expression.hpp"

namespace clsweep {

Tokens tokens_of(std::string_view text) {
  Tokens tokens;
  while (!(text = trimmed(text)).empty()) {
    auto length = static_cast<std::size_t>(std::ranges::find_if_not(text, is_word_letter) - text.begin());
    if (text.starts_with("//"))
      length = text.find('\n');
    else if (text.starts_with("/*"))
      length = std::min(text.find("*/", 2), text.size()) + 2;
    else
      tokens.emplace_back(text.substr(0, length = std::max<std::size_t>(length, 1)));
    text.remove_prefix(std::min(length, text.size()));
  }
  return tokens;
}

Tokens::const_iterator past_bracket(Tokens::const_iterator open, Tokens::const_iterator end) {
  for (int depth = 0; open != end;) {
    const std::string& token = *open++;
    depth += static_cast<int>(token == "(" || token == "[" || token == "{") -
             static_cast<int>(token == ")" || token == "]" || token == "}");
    if (depth == 0)
      break;
  }
  return open;
}

std::set<std::string> tokens_reached(std::string_view source, const std::string& function) {
  std::string text = boost::erase_all_copy(std::string{source}, "\r");
  boost::erase_all(text, "\\\n");
  const Tokens tokens = tokens_of(text);
  std::map<std::string, std::set<std::string>> uses;
  for (auto at = tokens.begin(); tokens.end() - at > 1; ++at) {
    if (*(at + 1) != "(")
      continue;
    if (const auto open = past_bracket(at + 1, tokens.end()); open != tokens.end() && *open == "{") {
      const auto end = past_bracket(open, tokens.end());
      uses[*at].insert(open, end);
      at = end - 1;
    }
  }
  if (!uses.contains(function))
    return {tokens.begin(), tokens.end()};
  for (const std::string& line : split(text, "\n"))
    if (const Tokens words = tokens_of(line); words.size() > 3 && words[0] == "#" && words[1] == "define")
      uses[words[2]].insert(words.begin() + 3, words.end());
  std::set<std::string> reached;
  for (Tokens open{function}; !open.empty();) {
    const auto definition = uses.extract(open.back());
    open.pop_back();
    for (const std::string& token : definition ? definition.mapped() : std::set<std::string>{})
      if (reached.insert(token).second)
        open.push_back(token);
  }
  return reached;
}

}  // namespace clsweep

#include "point/hints.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace clsweep {

const Hint* find_hint(std::string_view name) {
  const auto* hint = std::ranges::find_if(
      known_hints, [&](const Hint& known) { return equal_ignoring_case(known.name, name); });
  return hint == known_hints.end() ? nullptr : hint;
}

std::string in_order(std::vector<std::string> words) {
  std::ranges::stable_sort(words, {}, [](const std::string& word) {
    const Hint* hint = find_hint(word);
    return hint != nullptr ? hint : known_hints.data() + known_hints.size();
  });
  return join(words, " ");
}

std::vector<std::string> hint_words(std::string_view hints) {
  auto words = split(hints, " ");
  std::erase(words, "");
  return words;
}

std::string all_hint_names() {
  return join(texts_of(known_hints, [](const Hint& hint) { return hint.name; }), ", ");
}

std::string parse_hints(std::string_view text) {
  if (equal_ignoring_case(text, "none"))
    return "";
  std::vector<std::string> words;
  for (const std::string& word : split(text, "+ ")) {
    const Hint* hint = find_hint(word);
    if (hint == nullptr)
      throw InputError(
          fmt::format("unknown hint '{}'; choose from none, {}", printable(word), all_hint_names()));
    for (const std::string& earlier : words)
      if (find_hint(earlier)->kind == hint->kind)
        throw InputError(
            fmt::format("the hints {} and {} exclude each other; part them with a comma to try each", earlier,
                        hint->name));
    words.emplace_back(hint->name);
  }
  return in_order(words);
}

}  // namespace clsweep

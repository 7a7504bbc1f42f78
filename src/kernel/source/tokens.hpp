#pragma once
// What can be seen in a user's OpenCL C without compiling it.

#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace clsweep {

using Tokens = std::vector<std::string>;

// Words and single signs, without comments.
Tokens tokens_of(std::string_view text);

// Just past the bracket that closes the one at `open`.
Tokens::const_iterator past_bracket(Tokens::const_iterator open, Tokens::const_iterator end);

// The tokens of a function, and of the functions and macros that it uses, in every branch of the
// preprocessor. If a macro makes up the function's name, those of the whole source.
std::set<std::string> tokens_reached(std::string_view source, const std::string& function);

// Whether these ask how many work-items the launch has.
inline bool asks_for_the_launch(const std::set<std::string>& reached) {
  return reached.contains("get_global_size") || reached.contains("get_num_groups");
}

}  // namespace clsweep

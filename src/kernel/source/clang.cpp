#include "kernel/source/clang.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <filesystem>
#include <functional>
#include <sstream>
#include <utility>

#include <fmt/format.h>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/program_options/parsers.hpp>

#include "base/os/os.hpp"
#include "base/text.hpp"
#include "kernel/spec/data_type.hpp"

namespace clsweep {
namespace {

constexpr int oldest_clang = 14;
constexpr int newest_clang = 30;  // Only for names such as clang-19.
constexpr Seconds longest_reading{20};

// The one that is named, the tarball's, or the system's.
std::string find_clang() {
  const auto named = os::variable("CLSWEEP_CLANG");
  const auto own = os::own_executable().parent_path().parent_path() / "lib/clsweep/clang/bin/clang";
  std::vector<std::string> names{named.value_or(own.string())};
  if (!named) {
    names.emplace_back("clang");
    for (int version = oldest_clang; version <= newest_clang; ++version)
      names.push_back(fmt::format("clang-{}", version));
  }
  for (const std::string& name : names)
    if (const auto answer = os::run_process({name, "-dumpversion"}, "", {}, longest_reading);
        answer && answer->succeeded && number_from<int>(split(answer->output, ".").front()) >= oldest_clang)
      return name;
  throw NotObserved(
      named
          ? fmt::format("CLSWEEP_CLANG names {}, which is no Clang {} or later", printable(*named),
                        oldest_clang)
          : fmt::format("Clang {} or later is not installed; install it or LLVM, or name it in CLSWEEP_CLANG",
                        oldest_clang));
}

std::string run_clang(std::vector<std::string> command, const std::vector<std::string>& more,
                      std::string_view input) {
  static const std::string clang = find_clang();
  command.insert(command.begin(), clang);
  command.insert(command.end(), more.begin(), more.end());
  command.emplace_back("-");
  auto answer = os::run_process(command, input, {}, longest_reading);
  if (answer && answer->end.ran_too_long)
    throw NotObserved(fmt::format("Clang takes over {} s to read it", longest_reading.count()));
  if (!answer || !answer->succeeded)
    throw NotObserved("Clang cannot read it: " +
                      printable(split(answer ? answer->errors : "", "\n").front()));
  // On Windows it may write such line ends, but does not count their first byte when it reads them back.
  return boost::replace_all_copy(answer->output, "\r\n", "\n");
}

// Where a macro stands round an expression, the tree cannot say where that ends. These are the only such
// macros.
std::string reinterpreting_macros() {
  std::vector<std::string> types{"size_t", "ptrdiff_t", "intptr_t", "uintptr_t"};
  for (const ElementType scalar : values_of<ElementType>())
    for (const std::uint64_t lanes : {1U, 2U, 3U, 4U, 8U, 16U})
      types.push_back(describe(DataType{scalar, lanes}));
  return join(texts_of(types,
                       [](const std::string& type) {
                         return fmt::format("#define as_{0}(x) __builtin_astype((x), {0})\n", type);
                       }),
              "");
}

std::string definitions_of(const MacroValues& macros) {
  std::string lines;
  for (const auto& [name, value] : macros) {
    // Anything but a number may be in the driver's own words, and is left to Clang's header.
    const bool is_number =
        value && value->find_first_not_of("0123456789abcdefABCDEFxXpPuUlL.+-() ") == std::string::npos;
    lines += fmt::format("#undef {}\n", name);
    if (value)
      lines += fmt::format("#define {} {}\n", name, is_number ? *value : name);
  }
  return lines;
}

// A line mark has each byte beyond ASCII as a backslash and three octal digits.
std::string file_in_mark(std::string_view mark) {
  std::string_view quoted = mark.substr(mark.find('"') + 1);
  quoted = quoted.substr(0, quoted.rfind('"'));
  std::string file;
  while (!quoted.empty()) {
    unsigned char byte = 0;
    const bool is_octal = quoted.size() >= 4 && quoted[0] == '\\' &&
                          std::from_chars(&quoted[1], &quoted[3] + 1, byte, 8).ptr == &quoted[3] + 1;
    const std::size_t length = is_octal ? 4 : quoted.size() > 1 && quoted[0] == '\\' ? 2 : 1;
    file += is_octal ? static_cast<char>(byte) : quoted[length - 1];
    quoted.remove_prefix(length);
  }
  return file;
}

}  // namespace

std::set<std::string> macros_tested(std::string_view source) {
  std::set<std::string> names;
  for (std::string line :
       split(boost::replace_all_copy(boost::replace_all_copy(std::string{source}, "\r", ""), "\\\n", ""),
             "\n")) {
    if (!line.starts_with('#'))
      continue;
    std::ranges::replace_if(line, std::not_fn(is_word_letter), ' ');
    std::istringstream words{line};
    std::string directive;
    words >> directive;
    const bool is_condition = directive.starts_with("if") || directive.starts_with("elif");
    for (std::string word; words >> word;) {
      // A condition can use such a name through another macro.
      const bool is_reserved =
          (word.starts_with("__") && word.ends_with("__") && word == boost::to_upper_copy(word)) ||
          word.starts_with("cl_") || word.starts_with("CL_VERSION") || word.starts_with("__opencl_c");
      const bool is_clangs_own = word == "defined" || word.starts_with("__has_") ||
                                 word.starts_with("__VA_") || word == "__LINE__" || word == "__FILE__" ||
                                 word == "__COUNTER__";
      if ((is_condition || (directive == "define" && is_reserved)) && !is_clangs_own &&
          word.find_first_of("0123456789") != 0)
        names.insert(word);
    }
  }
  return names;
}

std::string describe(const SourceLine& line) {
  return fmt::format("{}:{}", printable(std::filesystem::path{line.file}.filename().string()), line.number);
}

ParsedSource::ParsedSource(const std::string& source, const std::string& options,
                           const MacroValues& device_macros, Target target) {
  const bool has_assembly = source.find("asm") != std::string::npos;
  const std::array targets{"spir64", "nvptx64-nvidia-nvcl", "amdgcn-amd-amdhsa"};
  command_ = {"-x",
              "cl",
              "-target",
              targets.at(has_assembly ? static_cast<std::size_t>(target) : 0),
              "-nogpulib",
              "-cl-std=CL1.2",
              "-Xclang",
              "-cl-ext=+all",
              "-Wno-everything",
              "-fno-caret-diagnostics"};
  std::vector<std::string> macros{"-E", "-cl-no-stdinc"};
  const std::vector<std::string> words = boost::program_options::split_unix(options, " \t\r\n", "\"", "");
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (word->starts_with("-D") || word->starts_with("-U") || word->starts_with("-I")) {
      macros.push_back(*word);
      if (word->size() == 2 && word + 1 != words.end())
        macros.back() += *++word;
      continue;
    }
    options_ += " " + *word;
    if (word->starts_with("-cl-std=") && word->find("++") != std::string::npos)
      throw NotObserved("it is C++");
    if (word->starts_with("-cl-std=") || *word == "-cl-single-precision-constant")
      command_.push_back(*word);
  }
  // The device has been asked with the same options, so its answers leave their macros as they are.
  MacroValues own = device_macros;
  std::erase_if(own, [&](const auto& macro) {
    return std::ranges::any_of(
        macros, [&](const std::string& word) { return split(word, "=(").front() == "-D" + macro.first; });
  });
  take_lines(run_clang(command_, macros, reinterpreting_macros() + definitions_of(own) + source));
  try {
    overwrite(text_);
  } catch (const NotObserved&) {
    run_clang(command_, {"-fsyntax-only"},
              run_clang(command_, macros, definitions_of(own) + source));  // Names the user's line.
    throw;
  }
}

void ParsedSource::overwrite(std::string text) {
  text_ = std::move(text);
  root_ = read_syntax_tree(run_clang(command_, {"-fsyntax-only", "-Xclang", "-ast-dump=json"}, text_));
}

void ParsedSource::take_lines(std::string_view preprocessed) {
  SourceLine next;
  for (const std::string& line : split(preprocessed, "\n")) {
    if (line.starts_with("# ")) {
      next = {file_in_mark(line), number_from<std::size_t>(split(line, " ").at(1)).value_or(0)};
      continue;
    }
    // A pragma may name a macro that is gone now, and unrolling only makes a copy slow to build.
    if (!line.empty() && (!line.starts_with("#pragma") || line.starts_with("#pragma OPENCL") ||
                          line.starts_with("#pragma pack"))) {
      lines_[text_.size()] = next;
      text_.append(line).append("\n");
    }
    ++next.number;
  }
}

std::string_view ParsedSource::text_of(const Node& node) const {
  return std::string_view{text_}.substr(node.begin, node.end - node.begin);
}

SourceLine ParsedSource::line_of(const Node& node) const {
  return std::prev(lines_.upper_bound(node.begin))->second;
}

std::vector<Bytes> ParsedSource::sizes_of(
    const std::vector<std::pair<std::size_t, std::string>>& expressions) const {
  if (expressions.empty())
    return {};
  std::multimap<std::size_t, std::string, std::greater<>> questions;
  for (const auto& [offset, expression] : expressions)
    questions.emplace(offset,
                      fmt::format("typedef char clsweep_size_{}[sizeof({})];", questions.size(), expression));
  std::string text = text_;
  for (const auto& [offset, question] : questions)
    text.insert(offset, question);
  const std::string answers = run_clang(
      command_, {"-fsyntax-only", "-Xclang", "-ast-dump", "-Xclang", "-ast-dump-filter=clsweep_size_"}, text);
  std::vector<Bytes> sizes;
  while (sizes.size() < expressions.size()) {
    const std::size_t start =
        answers.find('[', answers.find(fmt::format("clsweep_size_{} 'char", sizes.size()))) + 1;
    const auto size =
        number_from<std::uint64_t>(std::string_view{answers}.substr(start, answers.find(']', start) - start));
    if (!size)
      throw NotObserved("Clang does not tell the size of a type");
    sizes.emplace_back(*size);
  }
  return sizes;
}

}  // namespace clsweep

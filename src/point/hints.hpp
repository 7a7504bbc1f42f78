#pragma once
// Store and cache hints. A variant's `hints` are their names, and a user kernel's NAME=VALUE definitions.

#include <array>
#include <string>
#include <string_view>
#include <vector>

namespace clsweep {

// A variant has at most one hint of each kind.
enum class HintKind { load, store, fold };

// What a hint is written in, and so where it compiles.
enum class Dialect { clang, clang_on_cpu, ptx, sub_groups };

struct Hint {
  std::string_view name;
  HintKind kind;
  Dialect dialect;
  std::string_view definition;  // See cl/access.cl. Empty where it depends on the device.
};

inline constexpr std::array known_hints{
    Hint{"nt-load", HintKind::load, Dialect::clang, "HINT_NT_LOAD"},
    Hint{"prefetch", HintKind::load, Dialect::clang_on_cpu, "HINT_PREFETCH"},
    Hint{"ptx-no-l1", HintKind::load, Dialect::ptx, "PTX_LOAD ld.global.nc.L1::no_allocate"},
    Hint{"ptx-evict-last", HintKind::load, Dialect::ptx, "PTX_LOAD_POLICY L2::evict_last"},
    Hint{"nt-store", HintKind::store, Dialect::clang, "HINT_NT_STORE"},
    Hint{"ptx-stream", HintKind::store, Dialect::ptx, "PTX_STORE st.global.cs"},
    Hint{"sub-group", HintKind::fold, Dialect::sub_groups, ""},
};

// Null for any other word.
const Hint* find_hint(std::string_view name);
// Hints in the table's order, then the other words, so that equal variants are spelled alike.
std::string in_order(std::vector<std::string> words);
std::vector<std::string> hint_words(std::string_view hints);

// For messages and help.
std::string all_hint_names();

// Reads `none` or `nt-load+nt-store` into the form that variants hold. Throws InputError.
std::string parse_hints(std::string_view text);

}  // namespace clsweep

#pragma once
// Store and cache hints. A variant's `hints` are their names, and a user kernel's NAME=VALUE definitions.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/device_info.hpp"
#include "plan/kernel.hpp"

namespace clsweep::plan {

// Not a hint to the hardware, but like one it makes a series of its own: the time includes a second pass.
inline constexpr std::string_view second_pass_hint = "second-pass";

// A variant has at most one hint of each kind.
enum class HintKind { load, store };

std::vector<std::string> hint_words(std::string_view hints);

// For messages and help.
std::string all_hint_names();

// Reads `none` or `nt-load+nt-store` into the form that variants hold. Throws InputError.
std::string parse_hints(std::string_view text);

// Without those that do nothing in this kernel, such as a store hint in a reduction.
std::string hints_that_apply(const std::string& hints, const Kernel& kernel);

// Why the device cannot build the variant's hints, if it cannot.
std::optional<std::string> why_hints_fail(const Variant& variant, const DeviceInfo& device);

// The variant with each other hint of this kind that is worth trying on the device, and with none.
std::vector<Variant> with_other_hints(const Variant& variant, HintKind kind, const Kernel& kernel,
                                      const DeviceInfo& device);

// The #define lines that make the kernel's source into this variant.
std::string variant_definitions(const Kernel& kernel, const Variant& variant);

}  // namespace clsweep::plan

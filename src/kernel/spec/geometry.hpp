#pragma once
// What a kernel's description makes of one point: its launch, its arrays' sizes, its values and its traffic.
// An expression that has no value there is an InputError.

#include "device/device_info.hpp"
#include "kernel/spec/kernel.hpp"
#include "point/traffic.hpp"

namespace clsweep {

inline constexpr auto launch_names =
    std::to_array<std::string_view>({"groups", "group_size", "group_size_x", "group_size_y", "group_size_z"});

// `elements`, the launch's names, and each macro that is a number.
Scope scope_of(const Descriptor& kernel, const Point& point);

// Of a buffer or of local memory.
Bytes size_at(const Descriptor& kernel, const Argument& argument, const Point& point);
// Whether its length changes with the launch, as that of partial results does.
bool follows_launch(const Descriptor& kernel, const Argument& argument);
// The bytes of an argument with the role `value`.
std::string value_at(const Descriptor& kernel, const Argument& argument, const Point& point);

inline bool states_its_bytes(const Descriptor& kernel) {
  return (kernel.bytes || kernel.bytes_per_element) && !kernel.bytes_are_estimated;
}
// The bytes that the algorithm must move in a launch over `count` of the point's elements.
Bytes traffic(const Kernel& kernel, const Point& point, Elements count,
              const std::optional<ByteCount>& counted = {});
// What an element takes of a cache when its neighbours are skipped.
inline constexpr Bytes least_cache_line{64};
// What its description says of a launch that was not observed.
ByteCount described_bytes(const Kernel& kernel, const Point& point);
// The bytes that launches pass through again and again.
Bytes footprint(const Kernel& kernel, const Point& point);
// The memory that these kernels need at once, checks included, in arrays of this size.
std::uint64_t arrays_needed(const std::vector<Kernel>& kernels, Bytes size);

// The work-items that give each element its own.
Grid range_at(const Descriptor& kernel, const Point& point);
Grid groups_at(const Descriptor& kernel, const Point& point);
// The global size of the launch.
Grid work_items_at(const Descriptor& kernel, const Point& point);
// The launch in groups of this shape that covers the range.
Point covering_point(const Descriptor& kernel, const Variant& variant, Bytes array, Shape shape);

// The NAME=VALUE words of a variant.
std::string definitions_in(const Variant& variant);
std::optional<Shape> required_shape(const Kernel& kernel, const Variant& variant);
// Why the kernel or its descriptor rules the point out, if it does.
std::optional<std::string> why_ruled_out(const Kernel& kernel, const Point& point);

// The divisor of `range`, up to `most`, that best stands in for a group's side of `wanted`.
std::uint64_t divisor_near(std::uint64_t range, std::uint64_t wanted, std::uint64_t most);
// For a program's call with a fixed range: the `usual` shapes, on a GPU with every other ratio of two sides,
// and for each that is ruled out one like it whose sides divide the range.
std::vector<Shape> shapes_for_call(const Kernel& kernel, const Variant& variant, std::vector<Shape> usual,
                                   const DeviceInfo& device);

// Whether it asks or is told how large its launch is, as it must be to cover its work with any.
bool adapts_to_launch(const Kernel& kernel);

// The launch with which the others must agree, over `count` elements: the captured one, or else a plain one.
Point trusted_point(const Kernel& kernel, ElementType type, Bytes array, Elements count);
bool is_captured(const Kernel& kernel, const Point& point);

// Each combination of these macros' values, as NAME=VALUE words. Throws InputError if there are too many.
std::vector<std::string> definition_sets(const std::vector<Definition>& definitions);

}  // namespace clsweep

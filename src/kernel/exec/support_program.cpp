#include "kernel/exec/support_program.hpp"

#include <algorithm>
#include <array>
#include <random>

#include <fmt/format.h>

#include "kernel/source/source.hpp"

namespace clsweep {
namespace {

// Well short of the 65,535 rounds at which llvmpipe ends a loop.
constexpr std::uint64_t most_support_rounds = 16'384;

using GroupTally = std::array<cl_long, 3>;  // Ticket, good elements, total.

std::size_t lanes_on(const DeviceInfo& device) {
  return device.kind == DeviceKind::cpu ? 1 : std::min<std::size_t>(128, device.max_group_size.value);
}

std::string type_macros(ElementType type, const DeviceInfo& device) {
  return fmt::format("#define TYPE_DOUBLE {:d}\n#define WIDTH 1\n#define LANES {}\n",
                     type == ElementType::float64, lanes_on(device));
}

}  // namespace

std::string support_source(ElementType type, const DeviceInfo& device) {
  // A user's kernel may call exp or pow, so its input stays below 1 in magnitude.
  std::string text = type_macros(type, device) +
                     "#define USER_ARRAYS\n#define EXPONENT_BITS 3\n#define LOWEST_EXPONENT (-8)\n";
  if (type == ElementType::float16)
    text += "#define ITEM_HALF\n";
  else if (!is_floating(type))
    text += fmt::format("#define ITEM_INTEGER {}{}\n", name(type).starts_with('u') ? "" : "u", name(type));
  return text + embedded_source("check.cl");
}

std::string support_source(const Kernel& kernel, ElementType type, const DeviceInfo& device) {
  std::string text = type_macros(type, device);
  std::vector<std::string> arrays;
  for (const Argument& argument : kernel.arguments)
    if (is_array(argument.role))
      arrays.push_back(fmt::format("global const {}* {}",
                                   argument.type ? name(argument.type->scalar) : "real", argument.name));
  text += fmt::format("#define ARRAYS {}\n", join(arrays, ", "));
  if (const auto output = kernel.output())
    text += fmt::format("#define OUTPUT {}[{}]\n", output->name,
                        kernel.indexing == Indexing::scattered ? "index[i]" : "i");
  if (kernel.has_index())
    text += "#define INDEXED\n";
  if (!kernel.expected.empty())
    text += fmt::format("#define EXPECTED ({})\n", kernel.expected);
  if (kernel.reduction)
    text += fmt::format("#define TERM ({})\n{}", kernel.reduction->term,
                        kernel.reduction->fold == Fold::max ? "#define REDUCE_MAX\n" : "");
  return text + embedded_source("check.cl");
}

SupportProgram::SupportProgram(Context& context, const std::string& subject, const std::string& source,
                               Fold fold)
    : context_(context),
      lanes_(lanes_on(context.info)),
      fold_(fold),
      program_(context.build("the check of " + subject, source)),
      // Fresh device memory may hold the tallies of an earlier program or process.
      ticket_(cl_long{std::random_device{}()} << 24) {}

cl::Kernel& SupportProgram::named(const std::string& name) {
  return kernels_.try_emplace(name, program_, ("clsweep_" + name).c_str()).first->second;
}

std::size_t SupportProgram::enqueue(cl::Kernel& kernel, Window window, const Operands& operands,
                                    Reporting reporting) {
  if (window.count == Elements{0})
    return 0;
  const std::uint64_t wanted_groups = context_.info.compute_units.value * (lanes_ == 1 ? 4 : 64);
  const std::uint64_t run =
      lanes_ * std::min(most_support_rounds, divide_up(window.count.value, wanted_groups * lanes_));
  const std::size_t groups = divide_up(window.count.value, run);

  cl_uint index = 0;
  for (const cl_ulong number : {window.first.value, window.count.value, run})
    kernel.setArg(index++, number);
  if (reporting == Reporting::tally) {
    if (groups > tally_capacity_) {
      tallies_ = cl::Buffer{context_.context, CL_MEM_READ_WRITE, groups * sizeof(GroupTally)};
      tally_capacity_ = groups;
    }
    kernel.setArg(index++, tallies_);
    kernel.setArg(index++, ++ticket_);
  }
  for (const cl::Buffer& buffer : operands.buffers)
    kernel.setArg(index++, buffer);
  for (const cl_uint number : operands.numbers)
    kernel.setArg(index++, number);
  if (operands.length)
    kernel.setArg(index++, cl_ulong{operands.length->value});
  for (const std::string& value : operands.values)
    kernel.setArg(index++, value.size(), value.data());
  context_.queue.enqueueNDRangeKernel(kernel, cl::NullRange, cl::NDRange{groups * lanes_},
                                      cl::NDRange{lanes_});
  return groups;
}

void SupportProgram::run(const std::string& name, Window window, const Operands& operands) {
  enqueue(named(name), window, operands, Reporting::none);
}

void SupportProgram::run_other(cl::Kernel kernel, Window window, const Operands& operands) {
  enqueue(kernel, window, operands, Reporting::none);
}

Tally SupportProgram::tally(const std::string& name, Window window, const Operands& operands) {
  std::vector<GroupTally> groups(enqueue(named(name), window, operands, Reporting::tally));
  if (groups.empty())
    return {};
  context_.queue.enqueueReadBuffer(tallies_, CL_TRUE, 0, groups.size() * sizeof(GroupTally), groups.data());
  Tally tally;
  for (const auto& [ticket, good, total] : groups) {
    if (ticket != ticket_)
      continue;
    tally.good = tally.good + Elements{static_cast<std::uint64_t>(good)};
    // A wrong result may be any number, so the sum wraps rather than overflows.
    const auto sum = static_cast<std::uint64_t>(tally.total) + static_cast<std::uint64_t>(total);
    tally.total =
        fold_ == Fold::max ? std::max<std::int64_t>(tally.total, total) : static_cast<std::int64_t>(sum);
  }
  return tally;
}

SupportProgram& SupportPrograms::of(const Kernel& kernel, ElementType type) {
  const std::string source = support_source(kernel, type, context_.info);
  return by_source_
      .try_emplace(source, context_, kernel.name, source,
                   kernel.reduction ? kernel.reduction->fold : Fold::sum)
      .first->second;
}

SupportProgram& SupportPrograms::of(ElementType type) {
  const std::string source = support_source(type, context_.info);
  return by_source_.try_emplace(source, context_, fmt::format("arrays of {}", name(type)), source, Fold::sum)
      .first->second;
}

}  // namespace clsweep

#include "kernel/exec/array_pool.hpp"

#include <fmt/format.h>

namespace clsweep {
namespace {

cl_uint seed_of_slot(std::size_t number) {
  return static_cast<cl_uint>(0x9E3779B9U * (number + 1));
}

}  // namespace

SeededArray ArrayPool::slot(std::size_t number, SupportProgram& support) {
  return {filled(number, size_, support, "fill", "count_filled"), seed_of_slot(number)};
}

cl::Buffer ArrayPool::permutation(SupportProgram& support) {
  return filled(1, Bytes{sizeof(cl_uint)} * elements_in(size_, type_).value, support, "permute",
                "count_permuted");
}

const cl::Buffer& ArrayPool::filled(std::size_t number, Bytes size, SupportProgram& support,
                                    const char* maker, const char* counter) {
  if (!arrays_.contains(number)) {
    const Window whole{Elements{0}, elements_in(size_, type_)};
    // In the pool before any launch uses it: its host pages must outlive the queue's work, error or not.
    const Operands operands{
        .buffers = {arrays_.emplace(number, context_.allocate(size)).first->second.buffer},
        .numbers = {seed_of_slot(number), 0}};
    support.run(maker, whole, operands);
    // An input left at zero would compress, and give a figure that is too high.
    if (const Elements good = support.tally(counter, whole, operands).good; good != whole.count)
      throw Mismatch(fmt::format("only {} of an array's {} elements held their values after filling",
                                 with_commas(good.value), with_commas(whole.count.value)));
  }
  return arrays_.at(number).buffer;
}

}  // namespace clsweep

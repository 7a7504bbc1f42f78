#include "kernel/exec/array_pool.hpp"

#include <fmt/format.h>

namespace clsweep {

SeededArray ArrayPool::slot(std::size_t number, SupportProgram& support) {
  const auto seed = static_cast<cl_uint>(0x9E3779B9U * (number + 1));
  if (!arrays_.contains(number)) {
    const Window whole{Elements{0}, elements_in(size_, type_)};
    // In the pool before any launch uses it: its host pages must outlive the queue's work, error or not.
    const Operands operands{
        .buffers = {arrays_.emplace(number, context_.allocate(size_)).first->second.buffer},
        .numbers = {seed, 0}};
    support.run("fill", whole, operands);
    // An input left at zero would compress, and give a figure that is too high.
    if (const Elements filled = support.tally("count_filled", whole, operands).good; filled != whole.count)
      throw Mismatch(fmt::format("only {} of an array's {} elements held their values after filling",
                                 with_commas(filled.value), with_commas(whole.count.value)));
  }
  return {arrays_.at(number).buffer, seed};
}

}  // namespace clsweep

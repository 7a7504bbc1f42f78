#include <algorithm>
#include <numeric>
#include <set>
#include <vector>

#include "kernel/exec/array_pool.hpp"
#include "pocl.hpp"
#include "support/catch.hpp"

namespace clsweep {

TEST_CASE("the index of a gather has each element once, and no neighbours near each other") {
  Context context{pocl()};
  SupportPrograms supports{context};
  for (const std::size_t length : {1U, 3U, 65'536U, 100'003U}) {
    ArrayPool pool{context, ElementType::float32, Bytes{4 * length}};
    std::vector<cl_uint> index(length);
    cl::copy(context.queue, pool.permutation(supports.of(built_in_kernel("gather"), ElementType::float32)),
             index.begin(), index.end());
    // By chance, about 1 in 300 of a warp's elements shares its 64 bytes with another's.
    std::set<std::pair<std::size_t, cl_uint>> lines;
    for (std::size_t i = 0; i < length; ++i)
      lines.emplace(i / 32, index[i] / 16);
    CHECK((length < 32 || lines.size() > length - length / 150));

    std::vector<cl_uint> each_once(length);
    std::iota(each_once.begin(), each_once.end(), 0);
    std::ranges::sort(index);
    CHECK((index == each_once));
  }
}

}  // namespace clsweep

#include <boost/algorithm/string/replace.hpp>

#include "kernel/exec/device.hpp"
#include "pocl.hpp"
#include "support/catch.hpp"

namespace clsweep {
namespace {

constexpr Window checked_window{Elements{1024}, Elements{1'000'003}};

// What the check says of the kernel, once `right` in its source is replaced by `wrong`.
std::optional<std::string> problem_with(const std::string& name, const std::string& right,
                                        const std::string& wrong) {
  Kernel kernel = built_in_kernel(name);
  REQUIRE_THAT(kernel.source, mentions(right));
  boost::replace_last(kernel.source, right, wrong);
  const auto device = open_device(pocl());
  device->select(kernel,
                 {{.kernel = name, .layout = Layout::contiguous}, MiB * 4, Workgroups{2}, GroupSize{1}});
  return device->check(checked_window, Scrutiny::usual).problem;
}

}  // namespace

TEST_CASE("the check passes a right kernel, and rejects one that loses the last of a million floats") {
  for (const std::string name : {"add", "sum", "dot", "maxdiff"}) {
    INFO(name);
    CHECK_FALSE(problem_with(name, "first, count", "first, count"));
    CHECK(problem_with(name, "first, count", "first, count - 1"));
  }
}

TEST_CASE("the check rejects a kernel that loses one element inside") {
  CHECK(problem_with("add", "return a + b", "return index == 654321 ? 0 : a + b") ==
        "1 of 1,000,003 output elements are wrong");
  CHECK_THAT(problem_with("sum", "return a", "return index == 654321 ? 0 : a").value(),
             mentions("add up to"));
}

TEST_CASE("a right sum of 2^28 floats passes, even from one work-item") {
  const Kernel kernel = built_in_kernel("sum");
  const auto device = open_device(pocl());
  device->select(kernel, {{.kernel = "sum", .layout = Layout::contiguous}, GiB, Workgroups{1}, GroupSize{1}});
  CHECK_FALSE(device->check({Elements{0}, Elements{1 << 28}}, Scrutiny::usual).problem);
}

}  // namespace clsweep

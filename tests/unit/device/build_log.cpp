#include "device/vendor.hpp"
#include "support/catch.hpp"

namespace clsweep {

TEST_CASE("a kernel's registers are its own among those in NVIDIA's log") {
  const std::string log =
      "ptxas info    : Compiling entry function 'sum_all' for 'sm_90'\nptxas info    : Used 40 registers\n"
      "ptxas info    : Compiling entry function 'sum' for 'sm_90'\nptxas info    : Used 16 registers, 8 "
      "bytes\n";
  CHECK(registers_in_log(log, "sum") == 16U);
  CHECK(registers_in_log(log, "sum_all") == 40U);
  CHECK_FALSE(registers_in_log(log, "add"));
  CHECK_FALSE(registers_in_log("", "sum"));
}

}  // namespace clsweep

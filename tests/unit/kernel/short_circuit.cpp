#include "base/errors.hpp"
#include "kernel/spec/expression.hpp"
#include "support/catch.hpp"

namespace clsweep {

TEST_CASE("|| and && stop early, as in C") {
  const auto value = [](const char* text, long double t) {
    return Expression{text}.evaluate({{"T", {t}}, {"group_size", {6}}}).value;
  };
  CHECK(value("T == 0 || group_size % T == 0", 0) == 1);
  CHECK(value("T == 0 || group_size % T == 0", 2) == 1);
  CHECK(value("T == 0 || group_size % T == 0", 4) == 0);
  CHECK(value("T && group_size / T > 1", 0) == 0);
  CHECK(value("T && 1 / T || 5", 0) == 1);
  CHECK(value("1 || (0 || 1 / T) && 1 / T || 1 / T", 0) == 1);
  CHECK(value("T < 0 || sqrt(T) > 2", -1) == 1);
  CHECK(value("T < 64 && 1 << T > 8", 70) == 0);

  CHECK_THROWS_WITH(value("T || 1 / T", 0), mentions("divides by zero"));
  CHECK_THROWS_WITH(value("T && 1 || 1 / T", 0), mentions("divides by zero"));
  CHECK_THROWS_WITH(value("(1 || 1) / T", 0), mentions("divides by zero"));
  CHECK_THROWS_WITH(value("1 || U", 0), mentions("uses U"));
  CHECK_THROWS_AS(value("1 || (T", 0), InputError);
}

}  // namespace clsweep

#include "studies/program/budget.hpp"

#include <array>
#include <future>

#include "support/catch.hpp"

namespace clsweep::capture {

TEST_CASE("a kernel's share of the budget follows what it could save, and none goes without") {
  const auto share = [](double first, double second) {
    return share_of_first(Seconds{8}, std::array{Seconds{first}, Seconds{second}}).count();
  };
  CHECK(share(3, 1) == Approx(5));
  CHECK(share(0, 1) == Approx(2));
  CHECK(share(0, 0) == Approx(4));
  CHECK(share_of_first(Seconds{8}, std::array{Seconds{1}}).count() == Approx(8));
}

TEST_CASE("a deadline acts once the budget is spent, and not if the work has ended") {
  const Budget brief{steady_now(), Seconds{0.01}};
  std::promise<Seconds> spent;
  const Deadline deadline{brief, [&] { spent.set_value(brief.spent()); }};
  CHECK(spent.get_future().get() >= brief.total);

  bool has_acted = false;
  {
    const Deadline distant{{steady_now(), Seconds{1e300}}, [&] { has_acted = true; }};
  }
  CHECK_FALSE(has_acted);
}

}  // namespace clsweep::capture
